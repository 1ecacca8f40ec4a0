# For `dagster dev` in this folder. `eurobench ui` writes settings of its own.
telemetry:
  enabled: false
