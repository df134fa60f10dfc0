package rig

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnUnknownResourceTypeIsRejected(t *testing.T) {
	_, err := parseTemplate([]byte(`{"Resources": {"Stream": {"Type": "AWS::Kinesis::Stream"}}}`))
	assert.ErrorContains(t, err, "AWS::Kinesis::Stream")
}

func TestARoleAllowsOnlyWhatItsPoliciesSay(t *testing.T) {
	parsed, err := parseTemplate([]byte(`{"Resources": {
		"Role": {"Type": "AWS::IAM::Role"},
		"Logs": {"Type": "AWS::S3::Bucket"},
		"Another": {"Type": "AWS::IAM::Policy", "Properties": {"Roles": ["Other"], "PolicyDocument": {"Statement": [
			{"Effect": "Allow", "Action": "*", "Resource": "*"}]}}},
		"Own": {"Type": "AWS::IAM::Policy", "Properties": {"Roles": [{"Ref": "Role"}], "PolicyDocument": {"Statement": [
			{"Effect": "Allow", "Action": ["s3:Get*"], "Resource": {"Fn::Join": ["", [{"Fn::GetAtt": ["Logs", "Arn"]}, "/*"]]}},
			{"Effect": "Deny", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::logs/secret"},
			{"Effect": "Allow", "Action": "s3:PutObject", "Resource": "*", "Condition": {"Bool": {"aws:MultiFactorAuthPresent": "true"}}}]}}}}}`))
	require.NoError(t, err)
	parsed.edgeHost = "edge"
	policies, err := readRole(parsed, "Role")
	require.NoError(t, err)

	for n, want := range map[requiredPermission]bool{
		{"s3:GetObject", bucketARN("logs/a")}:      true,
		{"s3:GetObject", bucketARN("logs/secret")}: false,
		{"s3:GetObject", bucketARN("logs2/a")}:     false,
		{"s3:DeleteObject", bucketARN("logs/a")}:   false,
		{"s3:PutObject", bucketARN("logs/a")}:      false,
	} {
		assert.Equal(t, want, policies.allows(n), n)
	}
}
