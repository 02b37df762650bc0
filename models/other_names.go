package models

import (
	"fmt"
	"slices"
	"strings"
)

// otherNames are what gstat, scikit-learn, GPy, GPflow and GPyTorch call covlab's kernels, with the conversion of their settings.
// The names are in lower case, without separators or a last word "kernel".
var otherNames = []struct {
	names              []string
	kernel, conversion string
}{
	{[]string{"rbf", "se", "expquad", "squaredexponential"}, "squared-exponential", "length_scale is sqrt(2) times an RBF's length"},
	{[]string{"gau", "gauss", "gaussian"}, "squared-exponential", "length_scale is gstat's range, or sqrt(2) times an RBF's length"},
	{[]string{"exp", "exponential", "matern12"}, "exponential", "length_scale is gstat's range, or scikit-learn's length"},
	{[]string{"sph", "spherical"}, "spherical", "length_scale is gstat's range"},
	{[]string{"mat", "matern"}, "matern", "smoothness is kappa or nu, and length_scale is scikit-learn's length, or sqrt(2 kappa) times gstat's range"},
	{[]string{"ste"}, "matern", "smoothness is kappa, and length_scale is gstat's range divided by sqrt(2)"},
	{[]string{"matern32"}, "matern", "smoothness = 1.5, and length_scale is the same length"},
	{[]string{"matern52"}, "matern", "smoothness = 2.5, and length_scale is the same length"},
	{[]string{"rq", "ratquad", "rationalquadratic"}, "rational-quadratic", "length_scale is sqrt(2 alpha) times scikit-learn's length"},
	{[]string{"expsinesquared"}, "periodic", "period is the periodicity, and length_scale is the same length"},
	{[]string{"nug", "nugget", "white"}, "white", "noise in the measurements is the model's own key, nugget"},
	{[]string{"bias", "constant"}, "constant", "variance is its value"},
	{[]string{"dotproduct"}, "linear", "its inputs are centred and scaled, and a constant part stands for sigma_0"},
}

// otherNameHint returns the end of a message about a kernel that another library names, or "".
func otherNameHint(name string) string {
	name = strings.TrimSuffix(strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name)), "kernel")
	for _, other := range otherNames {
		if slices.Contains(other.names, name) {
			return fmt.Sprintf("; use %q, where %s", other.kernel, other.conversion)
		}
	}
	return ""
}
