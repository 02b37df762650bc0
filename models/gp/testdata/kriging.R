# Writes kriging.csv: made-up observations, and gstat's predictions at other points. Run: Rscript kriging.R
library(gstat)
set.seed(1)
points <- data.frame(x = runif(52, 0, 100), y = runif(52, 0, 100), height = runif(52, 0, 900))
points$z <- 20 + 0.05 * points$x - 0.004 * points$height + 2 * sin(points$y / 15) + rnorm(52, sd = 0.5)
known <- points[1:40, ]
wanted <- points[41:52, ]
wanted$z <- NA
cases <- list(
  ordinary = list(z ~ 1, vgm(3, "Exp", 25, 0.2)),
  universal = list(z ~ x + y, vgm(3, "Mat", 12, 0.2, kappa = 1.5)),
  covariate = list(z ~ height, vgm(3, "Gau", 20, 0.2)),
  anisotropic = list(z ~ x + y + height, vgm(3, "Sph", 80, 0.2, anis = c(30, 0.25)))
)
for (name in names(cases)) {
  kriged <- krige(cases[[name]][[1]], ~ x + y, known, wanted, model = cases[[name]][[2]], debug.level = 0)
  known[paste0(name, c("_mean", "_variance"))] <- NA
  wanted[paste0(name, c("_mean", "_variance"))] <- kriged[c("var1.pred", "var1.var")]
}
write.csv(rbind(known, wanted), "kriging.csv", row.names = FALSE, quote = FALSE, na = "NaN")
