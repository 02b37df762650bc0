package slurm

import (
	"errors"
	"os"
	"regexp"
	"strings"
)

// These variables stand for --array and --wait. Neither may reach both jobs.
const arrayVariable, waitVariable = "SBATCH_ARRAY_INX", "SBATCH_WAIT"

// Options are the user's options for sbatch.
type Options struct {
	both []string // for both jobs
	wait bool     // for the last job only, which could not be submitted while sbatch waited for the array
}

// short splits short options into those that take no value, such as -Q, and the rest.
var short = regexp.MustCompile(`(?s)^-([HOQsvW]*)([^-].*)?$`)

// ParseOptions takes the words after "--". It refuses options that would undo the submission,
// and drops --quiet, which would hide the job's number.
func ParseOptions(words []string) (o Options, err error) {
	_, o.wait = os.LookupEnv(waitVariable)
	for _, word := range words {
		// sbatch takes any unambiguous start of a long option.
		name, _, _ := strings.Cut(word, "=")
		abbreviates := func(option, shortest string) bool {
			return strings.HasPrefix(option, name) && strings.HasPrefix(name, shortest)
		}
		var switches, rest string
		if parts := short.FindStringSubmatch(word); parts != nil {
			switches, rest = parts[1], parts[2]
		}
		switch {
		case abbreviates("--array", "--ar") || strings.HasPrefix(rest, "a"):
			return o, errors.New("covlab makes the array itself: in place of sbatch's --array, give --shards N and --at-once N before the --")
		case abbreviates("--wrap", "--wr"):
			return o, errors.New("covlab writes the script itself, so sbatch's --wrap does not apply")
		case abbreviates("--test-only", "--te"):
			return o, errors.New("sbatch's --test-only gives no job to follow; --dry-run before the -- prints the commands to try")
		case abbreviates("--quiet", "--qu"):
		case word == "--wait":
			o.wait = true
		case strings.ContainsAny(switches, "QW"):
			o.wait = o.wait || strings.Contains(switches, "W")
			if others := strings.NewReplacer("Q", "", "W", "").Replace(switches) + rest; others != "" {
				o.both = append(o.both, "-"+others)
			}
		default:
			o.both = append(o.both, word)
		}
	}
	return o, nil
}
