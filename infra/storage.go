package infra

import (
	"fmt"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsdynamodb"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsssm"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"snip/shared/storage/kv/dynamo/attr"
)

// NewTable makes the table, with a replica in every region. It belongs in the primary's stack.
// It is a global table even in one region, since CloudFormation cannot turn a plain one into that.
func NewTable(scope constructs.Construct, id string, props Props) awsdynamodb.TableV2 {
	var replicas []*awsdynamodb.ReplicaTableProps
	replicaKeys := map[string]*string{}
	for _, region := range props.Regions[1:] {
		replicas = append(replicas, &awsdynamodb.ReplicaTableProps{Region: &region})
		replicaKeys[region] = new(props.keyIn(region))
	}
	encryption := awsdynamodb.TableEncryptionV2_DynamoOwnedKey()
	if key := customerKey(scope, id+"Key", props); key != nil {
		encryption = awsdynamodb.TableEncryptionV2_CustomerManagedKey(key, &replicaKeys)
	}
	table := awsdynamodb.NewTableV2(scope, &id, &awsdynamodb.TablePropsV2{
		TableName:           &props.Name,
		PartitionKey:        &awsdynamodb.Attribute{Name: new(attr.Partition), Type: awsdynamodb.AttributeType_STRING},
		SortKey:             &awsdynamodb.Attribute{Name: new(attr.Sort), Type: awsdynamodb.AttributeType_STRING},
		TimeToLiveAttribute: new(attr.TTL),
		Billing:             awsdynamodb.Billing_OnDemand(nil),
		Encryption:          encryption,
		Replicas:            &replicas,
		// Replication needs the stream, which cannot be changed once there is a second replica.
		DynamoStream: awsdynamodb.StreamViewType_NEW_AND_OLD_IMAGES,
		PointInTimeRecoverySpecification: &awsdynamodb.PointInTimeRecoverySpecification{
			PointInTimeRecoveryEnabled: new(true),
			RecoveryPeriodInDays:       jsii.Number(props.BackupDays),
		},
		DeletionProtection: new(true),
		RemovalPolicy:      awscdk.RemovalPolicy_RETAIN,
	})
	pinDigits(scope, table, props)
	return table
}

// pinDigits makes a deployment fail that would give a region's digit, and so its items, to another.
// The parameter's logical id would be new while its name is taken, which CloudFormation rejects.
func pinDigits(scope, before constructs.Construct, props Props) {
	for _, region := range regionsOf(scope, props) {
		pin := awsssm.NewCfnParameter(scope, new(fmt.Sprintf("Digit%dIs-%s", region.Digit, region.Name)), &awsssm.CfnParameterProps{
			Name:        new(fmt.Sprintf("/%s/regions-must-keep-their-order/%d", props.Name, region.Digit)),
			Type:        new("String"),
			Value:       &region.Name,
			Description: new("The region whose ids begin with this digit"),
		})
		before.Node().AddDependency(pin)
	}
}

// NewBucket makes the bucket for the blobs of its stack's region.
// It keeps no versions, so that what the sweep erases is gone, and no rule of it expires an object.
func NewBucket(scope constructs.Construct, id string, props Props) awss3.Bucket {
	bucket := &awss3.BucketProps{
		BucketName: new(bucketName(scope, props, regionOf(scope))),
		Encryption: awss3.BucketEncryption_S3_MANAGED,
		// The signature is the only credential, and the API that hands it out is open to all origins.
		Cors: &[]*awss3.CorsRule{{
			AllowedOrigins: jsii.Strings("*"),
			AllowedMethods: &[]awss3.HttpMethods{awss3.HttpMethods_GET, awss3.HttpMethods_HEAD, awss3.HttpMethods_PUT},
			AllowedHeaders: jsii.Strings("*"),
			ExposedHeaders: jsii.Strings("ETag", "Content-Range", "Content-Disposition"),
			MaxAge:         new(3600.0),
		}},
		LifecycleRules: &[]*awss3.LifecycleRule{
			// An upload lapses after one day.
			{Id: new("abort-lapsed-uploads"), AbortIncompleteMultipartUploadAfter: days(2)},
			// After a paste's default lifetime, so that most never pay for the move. Reads stay immediate.
			{Id: new("cool-old-blobs"), Transitions: &[]*awss3.Transition{
				{StorageClass: awss3.StorageClass_INTELLIGENT_TIERING(), TransitionAfter: days(31)},
			}},
		},
	}
	if key := customerKey(scope, id+"Key", props); key != nil {
		bucket.Encryption, bucket.EncryptionKey, bucket.BucketKeyEnabled = awss3.BucketEncryption_KMS, key, new(true)
	}
	return newPrivateBucket(scope, id, bucket)
}

// newPrivateBucket makes a bucket that outlives its stack and sends its events to EventBridge.
func newPrivateBucket(scope constructs.Construct, id string, props *awss3.BucketProps) awss3.Bucket {
	props.BlockPublicAccess = awss3.BlockPublicAccess_BLOCK_ALL()
	props.EnforceSSL = new(true)
	props.RemovalPolicy = awscdk.RemovalPolicy_RETAIN
	bucket := awss3.NewBucket(scope, &id, props)
	// The EventBridgeEnabled prop would do this with a custom resource.
	bucket.Node().DefaultChild().(awss3.CfnBucket).
		AddPropertyOverride(new("NotificationConfiguration.EventBridgeConfiguration.EventBridgeEnabled"), true)
	return bucket
}

// bucketName is fixed in advance, since every region's functions must know every region's bucket.
func bucketName(scope constructs.Construct, props Props, region string) string {
	return props.Name + "-" + accountOf(scope) + "-" + region
}

func customerKey(scope constructs.Construct, id string, props Props) awskms.IKey {
	arn := props.keyIn(regionOf(scope))
	if arn == "" {
		return nil
	}
	return awskms.Key_FromKeyArn(scope, &id, &arn)
}
