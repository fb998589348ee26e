package discard

import (
	"fmt"
	"net"
	"strconv"

	"github.com/twmb/franz-go/pkg/kmsg"
)

const nodeID = 1

// maxVersions stop short of topic IDs in Produce, so that topics need no state.
var maxVersions = []struct {
	key     kmsg.Key
	version int16
}{
	{kmsg.Produce, 11},
	{kmsg.Metadata, 9},
	{kmsg.ApiVersions, 4},
	{kmsg.InitProducerID, 4},
	{kmsg.DescribeConfigs, 4},
	// Not served, but from these librdkafka infers that it may use the current
	// batch format, zstd and lz4.
	{kmsg.Fetch, 10},
	{kmsg.FindCoordinator, 0},
}

func (b *Broker) respond(request kmsg.Request) (kmsg.Response, error) {
	switch request := request.(type) {
	case *kmsg.ProduceRequest:
		return b.produce(request), nil
	case *kmsg.ApiVersionsRequest:
		return apiVersions(request), nil
	case *kmsg.MetadataRequest:
		return b.metadata(request), nil
	case *kmsg.InitProducerIDRequest:
		return b.initProducerID(request), nil
	case *kmsg.DescribeConfigsRequest:
		return describeConfigs(request), nil
	default:
		return nil, fmt.Errorf("%s is not served", kmsg.NameForKey(request.Key()))
	}
}

func apiVersions(request *kmsg.ApiVersionsRequest) kmsg.Response {
	response := request.ResponseKind().(*kmsg.ApiVersionsResponse)
	for _, api := range maxVersions {
		response.ApiKeys = append(response.ApiKeys, kmsg.ApiVersionsResponseApiKey{ApiKey: api.key.Int16(), MaxVersion: api.version})
	}
	return response
}

func (b *Broker) metadata(request *kmsg.MetadataRequest) kmsg.Response {
	addr := b.listener.Addr().(*net.TCPAddr)
	response := request.ResponseKind().(*kmsg.MetadataResponse)
	response.ClusterID, response.ControllerID = new("discard"), nodeID
	response.Brokers = []kmsg.MetadataResponseBroker{{NodeID: nodeID, Host: addr.IP.String(), Port: int32(addr.Port)}}
	for _, asked := range request.Topics {
		topic := kmsg.NewMetadataResponseTopic()
		topic.Topic = asked.Topic
		for partition := range int32(b.options.Partitions) {
			topic.Partitions = append(topic.Partitions, kmsg.MetadataResponseTopicPartition{
				Partition: partition, Leader: nodeID, Replicas: []int32{nodeID}, ISR: []int32{nodeID},
			})
		}
		response.Topics = append(response.Topics, topic)
	}
	return response
}

func (b *Broker) initProducerID(request *kmsg.InitProducerIDRequest) kmsg.Response {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.producerIDs++
	response := request.ResponseKind().(*kmsg.InitProducerIDResponse)
	response.ProducerID, response.ProducerEpoch = b.producerIDs, 0
	return response
}

func describeConfigs(request *kmsg.DescribeConfigsRequest) kmsg.Response {
	response := request.ResponseKind().(*kmsg.DescribeConfigsResponse)
	for _, asked := range request.Resources {
		resource := kmsg.DescribeConfigsResponseResource{ResourceType: asked.ResourceType, ResourceName: asked.ResourceName}
		if asked.ResourceType == kmsg.ConfigResourceTypeTopic {
			resource.Configs = []kmsg.DescribeConfigsResponseResourceConfig{
				{Name: "max.message.bytes", Value: new(strconv.Itoa(maxBatchBytes)), Source: kmsg.ConfigSourceDefaultConfig},
			}
		}
		response.Resources = append(response.Resources, resource)
	}
	return response
}
