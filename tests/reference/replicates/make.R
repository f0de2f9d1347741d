# Replicate weights as R's survey package makes them, and its errors of a linearised mean.   Rscript make.R
suppressMessages(library(survey))
set.seed(1)
frame <- data.frame(school = rep(1:12, each = 3), weight = round(runif(36, 1, 4), 1), y = round(rnorm(36), 2))
frame$influence <- (frame$y - weighted.mean(frame$y, frame$weight)) / sum(frame$weight)
frame$zone <- (frame$school + 1) %/% 2
plain <- svydesign(~school, weights = ~weight, data = frame)
paired <- svydesign(~school, strata = ~zone, weights = ~weight, data = frame)
both <- as.svrepdesign(paired, "JKn", mse = TRUE)
designs <- list(
  jk1 = as.svrepdesign(plain, "JK1", mse = TRUE),
  jk2 = suppressWarnings(svrepdesign(data = frame, weights = ~weight, type = "JK2", mse = TRUE,
                                     repweights = weights(both, "analysis")[, c(TRUE, FALSE)])),
  both = both,
  brr = as.svrepdesign(paired, "BRR", mse = TRUE),
  fay = as.svrepdesign(paired, "Fay", fay.rho = 0.3, mse = TRUE))
results <- NULL
for (name in names(designs)) {
  design <- designs[[name]]
  replicates <- round(unclass(weights(design, "analysis")), 6)
  frame[paste0(name, "_", seq_len(ncol(replicates)))] <- replicates
  results <- rbind(results, data.frame(design = name, error = SE(svytotal(~influence, design))[1],
                                       df = degf(if (name == "jk1") plain else paired),
                                       df_of_four_schools = degf(subset(design, school <= 4))))
}
write.csv(frame, "sample.csv", row.names = FALSE, quote = FALSE)
write.csv(results, "survey.csv", row.names = FALSE, quote = FALSE)
