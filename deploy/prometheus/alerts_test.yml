# promtool test rules alerts_test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a busy, healthy pair of nodes raises nothing, though one of them drains
    interval: 1m
    input_series:
      - {series: 'up{job="earwitness", instance="a"}', values: "1x20"}
      - {series: 'earwitness_ready{instance="a"}', values: "1x20"}
      - {series: 'earwitness_ready{instance="b"}', values: "0x20"}
      - {series: 'earwitness_reply_seconds_bucket{le="0.65"}', values: "0+97x20"}
      - {series: "earwitness_reply_seconds_count", values: "0+100x20"}
      - {series: 'earwitness_refusals_total{reason="stopping"}', values: "0+1x20"}
      - {series: 'earwitness_refusals_total{reason="inference"}', values: "4x20"}
      - {series: "earwitness_calls_live", values: "7x20"}
      - {series: "earwitness_calls_limit", values: "12x20"}
      - {series: 'earwitness_endings_total{fault="none"}', values: "0+100x20"}
      - {series: 'earwitness_endings_total{fault="callee"}', values: "0+100x20"}
      - {series: 'earwitness_endings_total{fault="carrier"}', values: "0+1x20"}
      - {series: 'earwitness_endings_total{fault="server"}', values: "2x20"}
      - {series: 'earwitness_vendor_errors_total{vendor="twilio"}', values: "0x15 1x5"}
      - {series: "earwitness_playout_underruns_total", values: "0x15 1x5"}
      - {series: "earwitness_store_errors_total", values: "0x20"}
      - {series: "earwitness_store_queued", values: "0x18 50 0"}
      - {series: 'process_open_fds{job="earwitness"}', values: "100x20"}
      - {series: 'process_max_fds{job="earwitness"}', values: "1024x20"}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 19m, exp_samples: []}

  - name: a few slow replies on a quiet night are not enough to judge by
    interval: 1m
    input_series:
      - {series: 'earwitness_reply_seconds_bucket{le="0.65"}', values: "0+1x20"}
      - {series: "earwitness_reply_seconds_count", values: "0+2x20"}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 19m, exp_samples: []}

  - name: each trouble raises its alert
    interval: 1m
    input_series:
      - {series: 'up{job="earwitness", instance="a"}', values: "0x20"}
      - {series: "earwitness_ready", values: "0x20"}
      - {series: 'earwitness_reply_seconds_bucket{le="0.65"}', values: "0+90x20"}
      - {series: "earwitness_reply_seconds_count", values: "0+100x20"}
      - {series: 'earwitness_refusals_total{reason="inference"}', values: "0+1x20"}
      - {series: "earwitness_calls_live", values: "11x20"}
      - {series: "earwitness_calls_limit", values: "12x20"}
      - {series: 'earwitness_endings_total{fault="none"}', values: "0+8x20"}
      - {series: 'earwitness_endings_total{fault="carrier"}', values: "0+1x20"}
      - {series: 'earwitness_endings_total{fault="server"}', values: "0x15 1x5"}
      - {series: 'earwitness_vendor_errors_total{vendor="twilio"}', values: "0+1x20"}
      - {series: "earwitness_playout_underruns_total", values: "0+1x20"}
      - {series: "earwitness_store_queued", values: "0+5x20"}
      - {series: 'process_open_fds{job="earwitness"}', values: "1000x20"}
      - {series: 'process_max_fds{job="earwitness"}', values: "1024x20"}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 19m
        exp_samples:
          - {labels: '{alertname="EarwitnessDown"}', value: 1}
          - {labels: '{alertname="EarwitnessNoNodeReady"}', value: 1}
          - {labels: '{alertname="EarwitnessSlowReplies"}', value: 1}
          - {labels: '{alertname="EarwitnessRefusingCalls"}', value: 1}
          - {labels: '{alertname="EarwitnessNearCapacity"}', value: 1}
          - {labels: '{alertname="EarwitnessLosingCalls"}', value: 1}
          - {labels: '{alertname="EarwitnessCarrierFailing"}', value: 1}
          - {labels: '{alertname="EarwitnessVendorErrors"}', value: 1}
          - {labels: '{alertname="EarwitnessUnderruns"}', value: 1}
          - {labels: '{alertname="EarwitnessCallsNotSaved"}', value: 1}
          - {labels: '{alertname="EarwitnessOutOfFiles"}', value: 1}
