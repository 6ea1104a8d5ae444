# R: lm on 50000 x 1000
scale <- as.double(commandArgs(TRUE)[1])
set.seed(1)
x <- matrix(runif(round(50000 * scale) * round(1000 * scale)), round(50000 * scale))
y <- rowSums(x) + rnorm(nrow(x))
cat(sprintf("%.12g\n", sigma(lm(y ~ x))))
