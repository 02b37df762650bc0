# Ordinary kriging with gstat, a time step at a time, as a covlab model of left-out stations.
library(gstat)

folder <- tail(commandArgs(), 1)
task <- jsonlite::read_json(file.path(folder, "task.json"))
stopifnot(task$protocol == "cv")
read <- function(name) read.csv(file.path(folder, name), check.names = FALSE)
train <- read("train.csv")
known <- rbind(train, read("context.csv"))
targets <- read("targets.csv")
train$z <- train[[task$value]]
known$z <- known[[task$value]]

# One variogram for all steps. With dX = 0, only observations of one step make a pair.
sample <- train[train$step %% task$options$every == 0, ]
sample$z <- sample$z - ave(sample$z, sample$step)
pooled <- variogram(z ~ step, ~ east + north, sample, dX = 0)
model <- fit.variogram(pooled, vgm(NA, task$options$model, NA, NA))

predictions <- lapply(split(targets, targets$step), function(at) {
  kriged <- krige(z ~ 1, ~ east + north, known[known$step == at$step[1], ], at, model, debug.level = 0)
  data.frame(id = at$id, mean = kriged$var1.pred, sd = sqrt(kriged$var1.var))
})
write.csv(do.call(rbind, predictions), file.path(folder, "predictions.csv"), row.names = FALSE)
