package main

func Example() {
	main()
	// Output:
	// exponential: ok, forecast RMSE 4.20
	// separable-cauchy: ok, forecast RMSE 4.13
}
