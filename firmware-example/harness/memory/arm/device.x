/* The run-time includes this file. The harness names no interrupt. */
