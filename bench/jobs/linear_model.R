# R: lm on 30000 x 700
scale <- as.double(commandArgs(TRUE)[1])
set.seed(1)
x <- matrix(runif(round(30000 * scale) * round(700 * scale)), round(30000 * scale))
y <- rowSums(x) + rnorm(nrow(x))
cat(sprintf("%.12g\n", sigma(lm(y ~ x))))
