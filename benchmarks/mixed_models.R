# Fits lme4's model to each simulated experiment in a table, and prints each effect's p value.
# With a third argument, it times that many rounds of what simr does: simulate from the first fit, and refit.
suppressPackageStartupMessages(library(lmerTest))
arguments <- commandArgs(trailingOnly = TRUE)
trials <- read.csv(arguments[1])
formula <- as.formula(arguments[2])
fit <- function(table) suppressMessages(suppressWarnings(lmer(formula, table)))
p_values <- function(model) suppressWarnings(coef(summary(model))[-1, "Pr(>|t|)"])

if (length(arguments) == 2) {
  for (table in split(trials, trials$experiment)) cat(p_values(fit(table)), "\n")
} else {
  table <- na.omit(trials[trials$experiment == 0, ])
  model <- fit(table)
  rounds <- as.integer(arguments[3])
  seconds <- system.time(for (round in seq_len(rounds)) {
    table$value <- simulate(model)[[1]]
    p_values(fit(table))
  })[["elapsed"]]
  cat(seconds / rounds, "\n")
}
