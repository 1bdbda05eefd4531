# 沿海省份经济指标：主成分与聚类
source("helpers.R")

指标 = read.csv("provinces.csv", row.names = 1, check.names = FALSE)
标准化 = scale(指标)

主成分 <- princomp(~., data = 指标[, 1:5], cor = T)
summary(主成分, loadings = TRUE)

距离 <- dist(标准化)
trees <- lapply(c("ward.D2", "av"), function(linkage) hclust(距离, method = linkage))
plot(trees[[1]])
分组 <- cutree(trees[[1]], k = 3)

variable_groups(指标, height = 0.2)
