% Octave control: `care` with 400 states
pkg load control
n = round(400 * str2double(argv(){1}));
randn("state", 1);
a = randn(n) / sqrt(n) - 1.5 * eye(n);
inputs = ceil(n / 10);
printf("%.12g\n", trace(care(a, randn(n, inputs), eye(n), eye(inputs))));
