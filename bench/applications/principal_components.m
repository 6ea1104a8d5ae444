% Octave statistics: `pca` and `regress`, 5000 x 1000
pkg load statistics
randn("state", 1);
x = randn(5000, 1000);
[~, ~] = pca(x);
regress(randn(5000, 1), x);
