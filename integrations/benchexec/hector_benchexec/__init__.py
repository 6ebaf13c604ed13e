"""Lets BenchExec run Hector. The tool's name there is `hector_benchexec.hector`."""
