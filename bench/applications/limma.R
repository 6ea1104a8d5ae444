# limma: a weighted `lmFit`
set.seed(1)
x <- matrix(rnorm(20000 * 200), 20000)
invisible(limma::lmFit(x, cbind(1, matrix(rnorm(200 * 19), 200)), weights = abs(x) + 1))
