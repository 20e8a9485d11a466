// Package heap runs programs before and after heap-to-stack, under AddressSanitizer too.
package heap
