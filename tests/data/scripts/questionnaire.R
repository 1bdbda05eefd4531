# Staff survey: check the scales before they go into the annual report.
rm(list = ls())
library(psych)

survey <- read.csv("staff survey.csv", na.strings = c("", "NA", "-99"))
survey <- survey[survey$Tenure..years. >= 1, ]
survey$Q3 <- 6 - survey$Q3  # worded the other way round
items <- na.omit(survey[, paste0("Q", 1:9)])

KMO(items)
cortest.bartlett(cor(items), n = nrow(items))

set.seed(2024)
suggested <- fa.parallel(items, fa = "fa", n.iter = 10, main = "Staff survey")
efa <- fa(items, nfactors = suggested$nfact, fm = "pa", rotate = "oblimin")
print(efa$loadings, cutoff = 0.3)

ordinal <- polychoric(items[1:6])
principal(ordinal$rho, 2, n.obs = nrow(items))

alpha(items[, 1:3])$total
summary(lm(Q1 ~ Site, survey))
