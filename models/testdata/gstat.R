# Writes gstat.csv: covariances from gstat's variogramLine. Run `Rscript gstat.R` in this folder.
library(gstat)

# Each model is covlab's settings, and the same model in gstat's terms.
models <- list(
  'kernel = "exponential", length_scale = 50' = vgm(2, "Exp", 50),
  'kernel = "squared-exponential", length_scale = 50' = vgm(2, "Gau", 50),
  'kernel = "spherical", length_scale = 50' = vgm(2, "Sph", 50),
  'kernel = "white"' = vgm(2, "Nug", 0),
  'kernel = "matern", smoothness = 0.6, length_scale = 50' = vgm(2, "Mat", 50 / sqrt(1.2), kappa = 0.6),
  'kernel = "matern", smoothness = 3, length_scale = 50' = vgm(2, "Ste", 50 * sqrt(2), kappa = 3),
  'kernel = "exponential", length_scale = [80, 20], angle = 30' = vgm(2, "Exp", 80, anis = c(30, 0.25)),
  'kernel = "spherical", length_scale = [80, 40], angle = 135' = vgm(2, "Sph", 80, anis = c(135, 0.5))
)
lags <- rbind(c(0, 0), c(3, 4), c(-12, 5), c(0, 30), c(20, 21), c(35, -12), c(80, 0))
rows <- NULL
for (name in names(models)) {
  for (i in seq_len(nrow(lags))) {
    distance <- sqrt(sum(lags[i, ]^2))
    direction <- if (distance > 0) lags[i, ] / distance else c(1, 0)
    line <- variogramLine(models[[name]], dist_vector = distance, dir = c(direction, 0), covariance = TRUE)
    rows <- rbind(rows, data.frame(settings = name, east = lags[i, 1], north = lags[i, 2], covariance = line$gamma))
  }
}
write.csv(rows, "gstat.csv", row.names = FALSE)
