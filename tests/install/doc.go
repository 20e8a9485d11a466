// Package install installs the last commit in each way that a user can, and lowers a coroutine outside the checkout.
// It takes minutes and needs the package registries, so it runs only with -install, as "make test-install" gives.
package install
