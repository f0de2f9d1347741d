# Errors of two groups' means and their gap in the first year of responses.csv, by R's survey package, which refits
# the means under every set of replicate weights.   Rscript make_survey.R
suppressMessages({library(mirt); library(survey); library(jsonlite)})
frame <- subset(read.csv("responses.csv"), year == 2014)
scores <- frame[, !names(frame) %in% c("year", "weight", "school")]
scores <- scores[, colSums(!is.na(scores)) > 0]
types <- ifelse(sapply(scores, max, na.rm = TRUE) == 1, "2PL", "gpcm")
fit <- mirt(scores, 1, types, survey.weights = frame$weight / mean(frame$weight), TOL = 1e-6, verbose = FALSE,
            technical = list(NCYCLES = 20000))

nodes <- seq(-7, 7, 0.1)
likelihood <- matrix(1, nrow(scores), length(nodes))
for (item in seq_along(scores)) {
  answered <- !is.na(scores[[item]])
  curves <- t(probtrace(extract.item(fit, item), matrix(nodes)))
  likelihood[answered, ] <- likelihood[answered, ] * curves[scores[answered, item] + 1, ]
}
group <- (seq_len(nrow(frame)) - 1) %% 3 == 0
means_and_gap <- function(weights, data) {
  means <- sapply(c(FALSE, TRUE), function(own) {
    deviance <- function(p) -sum((weights * log(likelihood %*% dnorm(nodes, p[1], exp(p[2]))))[group == own])
    optim(c(0, 0), deviance, method = "BFGS", control = list(reltol = 1e-14))$par[1]
  })
  c(means, diff(means))
}

zone <- frame$school %/% 2 + 1
side <- 2 * (frame$school %% 2) - 1
signs <- Reduce(kronecker, rep(list(matrix(c(1, 1, 1, -1), 2)), 5))
in_zone <- outer(zone, 1:20, "==") * side
replicated <- function(ratios, ...) suppressWarnings(
  svrepdesign(data = frame, repweights = ratios * frame$weight, weights = ~weight, mse = TRUE, ...)
)
designs <- list(
  fay = replicated(1 + 0.5 * side * signs[zone + 1, ], type = "Fay", rho = 0.5),
  zones = replicated(cbind(1 + in_zone, 1 - in_zone), type = "other", scale = 0.5, rscales = 1),
  clusters = as.svrepdesign(svydesign(~school, weights = ~weight, data = frame), type = "JK1", mse = TRUE)
)
results <- lapply(designs, function(design) {
  found <- withReplicates(design, means_and_gap)
  list(estimates = as.numeric(coef(found)), errors = as.numeric(SE(found)))
})
write_json(c(source = paste("survey", packageVersion("survey")), results), "survey.json", digits = 7, auto_unbox = TRUE)
