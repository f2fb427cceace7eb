package shapes

type Handle int32
