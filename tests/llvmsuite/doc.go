// Package llvmsuite compares Tenon's verdicts on LLVM's regression tests with opt's.
// The files may not be copied, so the test reads them from TENON_EXTERNAL.
package llvmsuite
