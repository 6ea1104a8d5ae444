% Octave control: `care` and `lyap`, 300 states
pkg load control
randn("state", 1);
a = randn(300) / sqrt(300) - 1.5 * eye(300);
care(a, randn(300, 30), eye(300), eye(30));
lyap(a, eye(300));
