# docs/operations.md says what to do about each.
groups:
  - name: earwitness
    rules:
      - alert: EarwitnessDown
        expr: up{job="earwitness"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped"

      # One node that drains is not ready either, so this waits for all of them.
      - alert: EarwitnessNoNodeReady
        expr: max(earwitness_ready) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No node takes calls

      - alert: EarwitnessSlowReplies
        expr: |
          sum(rate(earwitness_reply_seconds_bucket{le="0.65"}[10m])) / sum(rate(earwitness_reply_seconds_count[10m])) < 0.95
          and sum(increase(earwitness_reply_seconds_count[10m])) >= 40
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Only {{ $value | humanizePercentage }} of replies start within 650 ms"

      - alert: EarwitnessRefusingCalls
        expr: sum by (reason) (increase(earwitness_refusals_total{reason!="stopping"}[5m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Callers get a busy signal: {{ $labels.reason }}"

      - alert: EarwitnessNearCapacity
        expr: sum(earwitness_calls_live) / (sum(earwitness_calls_limit) > 0) > 0.8
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the lines are in use"

      - alert: EarwitnessLosingCalls
        expr: sum(increase(earwitness_endings_total{fault="server"}[10m])) > 0
        labels: {severity: critical}
        annotations:
          summary: Calls ended because a node died or one of its parts failed

      - alert: EarwitnessCarrierFailing
        expr: |
          sum(rate(earwitness_endings_total{fault="carrier"}[10m])) / sum(rate(earwitness_endings_total[10m])) > 0.05
          and sum(increase(earwitness_endings_total{fault="carrier"}[10m])) >= 3
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls fail at the carrier"

      - alert: EarwitnessVendorErrors
        expr: sum by (vendor) (increase(earwitness_vendor_errors_total[10m])) >= 5
        labels: {severity: warning}
        annotations:
          summary: "Requests to {{ $labels.vendor }} fail"

      - alert: EarwitnessUnderruns
        expr: increase(earwitness_playout_underruns_total[10m]) >= 3
        labels: {severity: warning}
        annotations:
          summary: "Callees of {{ $labels.instance }} hear holes in sentences"

      - alert: EarwitnessCallsNotSaved
        expr: increase(earwitness_store_errors_total[10m]) > 0 or min_over_time(earwitness_store_queued[2m]) > 10
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot save its calls"

      - alert: EarwitnessOutOfFiles
        expr: process_open_fds{job="earwitness"} / process_max_fds{job="earwitness"} > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is near its limit of open files"
