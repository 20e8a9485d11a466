// Package report holds the text that "tenon explain" prints for people to read.
package report
