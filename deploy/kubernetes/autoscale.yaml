# These two need the Prometheus Operator and KEDA. Without them, leave this file out and set `replicas` in nodes.yaml.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: earwitness
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {app.kubernetes.io/name: earwitness}
  podMetricsEndpoints:
    - port: http
      interval: 5s
      authorization:
        credentials: {name: earwitness-metrics, key: token}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: earwitness
spec:
  scaleTargetRef: {kind: StatefulSet, name: earwitness}
  minReplicaCount: 2
  maxReplicaCount: 20
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # One node at a time, and only once the last has had time to drain.
        scaleDown:
          stabilizationWindowSeconds: 600
          policies:
            - {type: Pods, value: 1, periodSeconds: 660}
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus-operated.monitoring:9090
        query: sum(earwitness_calls_live{job="earwitness"})
        # Live calls for each node. Make it about two thirds of one node's `earwitness_calls_limit`.
        threshold: "6"
