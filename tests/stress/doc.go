// Package stress runs all passes together: on modules that are changed at random, and in random
// orders on programs whose output is known. It also gives such modules to the code generator, which
// must compile each or refuse it by name.
package stress
