# One model for each site, in the style of pipes and lists.
library(magrittr)

answers <- read.csv2("staff survey (excel).csv")
questions <- c("Q1", "Q2", "Q4", "Q5", "Q7", "Q8")

components <- answers |>
  subset(select = Q1:Q9) |>
  na.omit() |>
  prcomp(scale. = TRUE)
rotated <- varimax(components$rotation[, 1:3])

answers[questions] %>%
  cor(use = "pair") %>%
  psych::principal(nfactors = 3, n.obs = nrow(answers))

by_site <- lapply(split(answers, answers$Site), function(site) {
  complete <- site[complete.cases(site[questions]), questions]
  do.call(factanal, list(complete, factors = 2, scores = "Bartlett"))
})
sapply(by_site, function(fit) fit$PVAL)

factanal(factors = 2, covmat = ability.cov)
DescTools::GoodmanKruskalGamma(table(answers$Q1, answers$Q2))
