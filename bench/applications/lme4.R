# lme4: 3000 x 1500 crossed levels
set.seed(1)
a <- sample(3000, 60000, TRUE)
b <- sample(1500, 60000, TRUE)
y <- rnorm(3000)[a] + rnorm(1500)[b] + rnorm(60000)
invisible(lme4::lmer(y ~ (1 | a) + (1 | b)))
