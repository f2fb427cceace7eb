package shapes

type Handle uintptr
