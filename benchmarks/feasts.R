# Seconds a series for the features that feasts has. The rest are one-liners that would add little.
suppressMessages(library(feasts))
series <- as.matrix(read.csv(commandArgs(TRUE)[1], header = FALSE))
features <- function(x) {
  c(feat_stl(x, .period = 60), feat_spectral(x), acf(x, lag.max = 1, plot = FALSE)$acf[2], longest_flat_spot(x),
    shift_level_max(x, .size = 60), shift_var_max(x, .size = 60),
    var_tiled_mean(x, .size = 60), var_tiled_var(x, .size = 60))
}
invisible(features(as.numeric(series[1, ])))
elapsed <- system.time(for (i in seq_len(nrow(series))) features(as.numeric(series[i, ])))[["elapsed"]]
cat(elapsed / nrow(series))
