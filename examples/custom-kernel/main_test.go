package main

func Example() {
	main()
	// Output:
	// exponential: ok, forecast RMSE 0.86
	// separable-cauchy: ok, forecast RMSE 0.85
}
