// Package stress runs all passes together: on modules that are changed at random, and in random
// orders on programs whose output is known.
package stress
