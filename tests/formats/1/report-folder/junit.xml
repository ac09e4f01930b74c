<?xml version="1.0" encoding="utf-8"?>
<testsuites tests="1" failures="0" errors="1" time="0.000" name="podproof: unknown backend">
  <testsuite tests="1" failures="0" errors="1" skipped="0" time="0.000" name="run">
    <testcase classname="run.run" name="run/verdict" time="0.000">
      <error message="error: NO VERDICT: nothing has no report">NO VERDICT: nothing has no report</error>
    </testcase>
  </testsuite>
</testsuites>
