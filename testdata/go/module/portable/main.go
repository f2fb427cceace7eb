package main

func main() { println(triple(14)) }
