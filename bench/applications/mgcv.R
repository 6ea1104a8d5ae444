# mgcv: `gam` and `bam`, 300 terms
set.seed(1)
data <- mgcv::gamSim(1, 8000, verbose = FALSE)
model <- y ~ s(x0, k = 75) + s(x1, k = 75) + s(x2, k = 75) + s(x3, k = 75)
invisible(list(mgcv::gam(model, data = data), mgcv::bam(model, data = data)))
