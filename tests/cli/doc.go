// Package cli tests the native command as a process: its files, pipes, signals and shells.
package cli
