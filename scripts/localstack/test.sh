#!/usr/bin/env bash
# Deploys the stack's LocalStack variant in a container, and runs the black-box suite against it.
set -euo pipefail

readonly image=localstack/localstack:4.14.0
export SNIP_URL=http://127.0.0.1:4580

if ! docker info >/dev/null 2>&1; then
  echo "LocalStack needs a running Docker engine; make test-stack needs none." >&2
  exit 1
fi

# Nothing here may reach a real account.
unset AWS_PROFILE AWS_SESSION_TOKEN
export AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test AWS_REGION=us-east-1 AWS_EC2_METADATA_DISABLED=true
export AWS_ENDPOINT_URL=http://127.0.0.1:4566 AWS_ENDPOINT_URL_S3=http://s3.localhost.localstack.cloud:4566

outputs=$(mktemp)
# LocalStack runs each function in a container of its own, for which it needs the engine's socket.
container=$(docker run --detach --rm --publish 127.0.0.1:4566:4566 --env DISABLE_EVENTS=1 \
  --volume /var/run/docker.sock:/var/run/docker.sock "$image")
trap 'docker stop "$container" >/dev/null; rm -f "$outputs"' EXIT
curl --fail --silent --output /dev/null --retry 60 --retry-delay 2 --retry-all-errors "$AWS_ENDPOINT_URL/_localstack/health"

cdklocal() {
  npx --yes --package "$CDK" --package aws-cdk-local@3.0.4 cdklocal "$@" --no-notices \
    --context snip:localstack=true --context snip:regions=us-east-1 \
    --context "snip:architecture=$(go env GOARCH)" --context "snip:base-url=$SNIP_URL"
}
output() { node --print "JSON.parse(fs.readFileSync(process.argv[1])).snip.$1" "$outputs"; }

cdklocal bootstrap
cdklocal deploy --require-approval never --outputs-file "$outputs"
SNIP_KEY=$(go run ./cmd/snip keys recover --table "$(output Table)")
SNIP_GATEWAY_URL=$(output GatewayURL)
export SNIP_KEY SNIP_GATEWAY_URL

# Without CloudFront the stack rejects a query that it cannot forward exactly.
go test -tags remote -count 1 -v -parallel 8 -timeout 60m -skip 'TestLocalStack/Links/query_is_appended' ./scripts/localstack
