# R: `glm`, 20000 x 300
set.seed(1)
x <- matrix(rnorm(20000 * 300), 20000)
invisible(glm(rbinom(20000, 1, plogis(x[, 1])) ~ x, family = binomial))
