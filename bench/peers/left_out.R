# Times gstat on left-out PM10 stations, under the separable model of Gräler and others (2016), with 50 neighbours.
#
#     Rscript left_out.R
#
# Prints "job seconds rmse". It leaves out every 23rd station, and scales the time to all 69. Loading is not timed.
suppressPackageStartupMessages({
  library(sp)
  library(spacetime)
  library(gstat)
})
data(DE_RB_2005)
pm10 <- as(DE_RB_2005[, , "PM10"], "STFDF")
model <- vgmST("separable", space = vgm(0.86, "Exp", 558e3, 0.14), time = vgm(1, "Sph", 5.6), sill = 124)
attr(model, "temporal unit") <- "days"
stations <- length(pm10@sp)
chosen <- seq(1, stations, by = 23)
errors <- NULL
began <- proc.time()[["elapsed"]]
for (station in chosen) {
  own <- pm10[station, , drop = FALSE]
  others <- as(pm10[-station, ], "STSDF")
  kriged <- krigeST(PM10 ~ 1, others, geometry(own), model, nmax = 50, stAni = 117.3e3 / 86400, computeVar = TRUE, progress = FALSE)
  errors <- c(errors, kriged$var1.pred - own$PM10)
}
seconds <- (proc.time()[["elapsed"]] - began) * stations / length(chosen)
cat("gstat", seconds, sqrt(mean(errors^2, na.rm = TRUE)), "\n")
