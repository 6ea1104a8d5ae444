% Octave: `sqrtm`, `logm` and `expm`, order 700
randn("state", 1);
a = randn(700) / sqrt(700) + 3 * eye(700);
sqrtm(a);
logm(a);
expm(a);
