package shapes

type OnlyInTests int
