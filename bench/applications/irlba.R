# irlba: 50 components of 10000 x 1000
set.seed(1)
invisible(irlba::irlba(matrix(rnorm(1e7), 10000), 50))
