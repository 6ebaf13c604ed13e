<?xml version="1.0"?>
<benchmark tool="hector_benchexec.hector" timelimit="60 s" memlimit="4 GB" cpuCores="1">
  <option name="--witness">witness.yml</option>
  <resultfiles>**/witness.yml</resultfiles>
  <rundefinition name="reach">
    <propertyfile>tasks/unreach-call.prp</propertyfile>
  </rundefinition>
  <rundefinition name="memory">
    <propertyfile>tasks/valid-memsafety.prp</propertyfile>
  </rundefinition>
  <tasks name="examples">
    <include>tasks/*.yml</include>
  </tasks>
  <columns>
    <column title="states">states</column>
    <column title="queries">solver_queries</column>
  </columns>
</benchmark>
