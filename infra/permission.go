package infra

import (
	"fmt"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"snip/shared/storage/blob"
)

// permission is the actions that one use of stored data takes, by the kind of resource that each is checked on.
type permission struct{ table, bucket, objects, key []string }

var (
	readTable = permission{table: []string{"dynamodb:GetItem", "dynamodb:BatchGetItem", "dynamodb:Query"}}
	// A transaction is allowed or denied by its parts.
	writeTable = permission{table: []string{"dynamodb:PutItem", "dynamodb:DeleteItem", "dynamodb:ConditionCheckItem"}}
	scanTable  = permission{table: []string{"dynamodb:Scan"}}
	// Without ListBucket, S3 returns 403 for a missing object.
	readBlobs  = permission{bucket: []string{"s3:ListBucket"}, objects: []string{"s3:GetObject"}}
	writeBlobs = permission{objects: []string{"s3:PutObject", "s3:ListMultipartUploadParts", "s3:AbortMultipartUpload"}, key: []string{"kms:GenerateDataKey"}}
	eraseBlobs = permission{bucket: []string{"s3:ListBucketMultipartUploads"}, objects: []string{"s3:DeleteObject", "s3:AbortMultipartUpload"}}
)

// grant gives a function its permissions in every region, since an item is served at its home.
func grant(function awslambda.Function, permissions []permission, props Props) {
	account := accountOf(function)
	var tables, buckets, objects, services []string
	for _, region := range regionsOf(function, props) {
		tables = append(tables, fmt.Sprintf("arn:aws:dynamodb:%s:%s:table/%s", region.Name, account, props.Name))
		bucket := "arn:aws:s3:::" + region.Bucket
		buckets = append(buckets, bucket)
		objects = append(objects, bucket+"/"+blob.PutPrefix+"*", bucket+"/"+blob.UploadPrefix+"*")
		services = append(services, "dynamodb."+region.Name+".amazonaws.com", "s3."+region.Name+".amazonaws.com")
	}
	add := func(actions, resources []string, equal map[string]any) {
		if len(actions) == 0 || len(resources) == 0 {
			return
		}
		statement := newStatement(actions, *jsii.Strings(resources...)...)
		if equal != nil {
			statement.AddCondition(new("StringEquals"), equal)
		}
		function.AddToRolePolicy(statement)
	}
	// Bucket names are global and these can be guessed, so another account might own one.
	ours := map[string]any{"aws:ResourceAccount": account}
	keyActions := []string{"kms:Decrypt"}
	for _, p := range permissions {
		add(p.table, tables, nil)
		add(p.bucket, buckets, ours)
		add(p.objects, objects, ours)
		keyActions = append(keyActions, p.key...)
	}
	add(keyActions, props.KMSKeys, map[string]any{"kms:ViaService": services})
}

func allow(grantee awsiam.IGrantable, actions []string, resources ...*string) {
	grantee.GrantPrincipal().AddToPrincipalPolicy(newStatement(actions, resources...))
}

func newStatement(actions []string, resources ...*string) awsiam.PolicyStatement {
	return awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{Actions: jsii.Strings(actions...), Resources: &resources})
}

// forOwnAccount is the condition that an AWS service is acting for this account, and not for a stranger's.
func forOwnAccount(scope constructs.Construct) *map[string]any {
	return &map[string]any{"StringEquals": map[string]any{"aws:SourceAccount": accountOf(scope)}}
}
