// Timed runs a program, and prints its wall and CPU nanoseconds and its peak bytes of memory.
// With -self, the times are the two numbers that the program prints.
//
//	timed [-self] PROGRAM [ARGUMENTS]
//
// Linux counts a parent's peak memory into its child's, so the parent has to be as small as this.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"time"
)

func main() {
	log.SetFlags(0)
	self := flag.Bool("self", false, "take the times from the program's output")
	flag.Parse()
	var stdout bytes.Buffer
	cmd := exec.Command(flag.Arg(0), flag.Args()[1:]...)
	cmd.Stderr = os.Stderr
	if *self {
		cmd.Stdout = &stdout
	}
	start := time.Now()
	if err := cmd.Run(); err != nil {
		log.Fatal(err)
	}
	wall, cpu := time.Since(start), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
	if *self {
		if _, err := fmt.Fscan(&stdout, &wall, &cpu); err != nil {
			log.Fatal("it did not print its times: ", err)
		}
	}
	fmt.Println(int64(wall), int64(cpu), peakMemory(cmd.ProcessState))
}
