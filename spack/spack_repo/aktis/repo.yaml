repo:
  namespace: aktis
  api: v2.0
