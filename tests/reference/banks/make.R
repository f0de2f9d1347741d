# A bank as mirt writes it, twelve pupils, and mirt's weighted likelihood estimates for them.   Rscript make.R
suppressMessages(library(mirt))
set.seed(1)
types <- rep(c("2PL", "graded", "gpcm"), c(8, 2, 2))
d <- rbind(cbind(rnorm(8), NA), cbind(runif(4, 0.5, 1.5), runif(4, -1.5, -0.5)))
scores <- simdata(matrix(runif(12, 0.8, 2)), d, 1000, rep(c("dich", "graded"), c(8, 4)))
fit <- mirt(scores, 1, types, verbose = FALSE)
write.csv(data.frame(round(coef(fit, simplify = TRUE, IRTpars = TRUE)$items, 6), model = types), "bank.csv")
pupils <- rbind(scores[1:10, ], 0, apply(scores, 2, max))
write.csv(data.frame(pupils, wle = round(fscores(fit, method = "WLE", response.pattern = pupils)[, "F1"], 5)),
          "pupils.csv", row.names = FALSE, quote = FALSE)
