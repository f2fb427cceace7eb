package main

func main() { println(variant) }
