// SPDX-License-Identifier: GPL-2.0-only

#ifndef MRC_FABRIC_DEVICE_H
#define MRC_FABRIC_DEVICE_H

#include "ns3/data-rate.h"
#include "ns3/mrc-fabric-counters.h"
#include "ns3/mrc-frame-gateway.h"
#include "ns3/mrc-packet-observer.h"
#include "ns3/mrc-port.h"
#include "ns3/mrc-queue-rule-table.h"
#include "ns3/net-device.h"
#include "ns3/node.h"
#include "ns3/traced-callback.h"

#include <string>
#include <utility>
#include <vector>

namespace ns3
{

/**
 * @ingroup mrc
 * The base class of switches and NICs: a NetDevice with many ports, numbered from 0.
 *
 * A port is either native or an adapter. A native port, which Link makes, is a small structure
 * that passes parsed packets to its peer. An adapter port, which StockLinkHelper makes, sends real
 * ns-3 packets through a stock NetDevice, such as a point-to-point one.
 */
class FabricDevice : public NetDevice, public mrc::FrameSink, public mrc::PrefetchTarget
{
  public:
    /**
     * The signature of the Trim, Mark and QueueLength traces.
     * @param port The port's number on this device.
     * @param bytes The packet's size from its IP header on; for QueueLength, the bytes queued.
     */
    using PortTracedCallback = void (*)(uint32_t port, uint32_t bytes);
    /**
     * The signature of the Drop trace.
     * @param port The port's number on this device.
     * @param bytes The packet's size from its IP header on.
     * @param reason Why it was dropped. FabricCounters::GetDrops lists the reasons.
     */
    using DropTracedCallback = void (*)(uint32_t port, uint32_t bytes, std::string reason);

    /// @return The object's TypeId.
    static TypeId GetTypeId();

    /// Make a device with no ports. ns-3's time resolution must be Time::NS or Time::PS.
    FabricDevice();

    /**
     * Join two devices by a native link, which gives each of them one more port.
     * @param a One device. It must be on a node already.
     * @param b Another device, likewise.
     * @param rate The rate of each direction, above 0.
     * @param delay The one-way propagation delay. The devices' Latency attributes add to it.
     * @return The new port's number on a, and on b.
     * @throws MrcInputError if the devices cannot be linked so.
     */
    static std::pair<uint32_t, uint32_t> Link(Ptr<FabricDevice> a,
                                              Ptr<FabricDevice> b,
                                              DataRate rate,
                                              Time delay);

    /**
     * Count the ports.
     * @return The number of ports, native and adapter.
     */
    uint32_t GetNPorts() const
    {
        return static_cast<uint32_t>(m_ports.size());
    }

    /**
     * Read the packet counters.
     * @return What this device has done with its packets so far.
     */
    const FabricCounters& GetCounters() const
    {
        return m_counters;
    }

    /**
     * Seed the random choices of this device, and of the queue pairs made on it later.
     * @param stream The number of the first ns-3 random stream to use.
     * @return The number of streams used, which is 1.
     */
    int64_t AssignStreams(int64_t stream);

    /// @cond INTERNAL
    // NetDevice
    void SetIfIndex(const uint32_t index) override;
    uint32_t GetIfIndex() const override;
    Ptr<Channel> GetChannel() const override;
    void SetAddress(Address address) override;
    Address GetAddress() const override;
    bool SetMtu(const uint16_t mtu) override;
    uint16_t GetMtu() const override;
    bool IsLinkUp() const override;
    void AddLinkChangeCallback(Callback<void> callback) override;
    bool IsBroadcast() const override;
    Address GetBroadcast() const override;
    bool IsMulticast() const override;
    Address GetMulticast(Ipv4Address group) const override;
    Address GetMulticast(Ipv6Address group) const override;
    bool IsBridge() const override;
    bool IsPointToPoint() const override;
    bool Send(Ptr<Packet> packet, const Address& destination, uint16_t protocol) override;
    bool SendFrom(Ptr<Packet> packet,
                  const Address& source,
                  const Address& destination,
                  uint16_t protocol) override;
    Ptr<Node> GetNode() const override;
    void SetNode(Ptr<Node> node) override;
    bool NeedsArp() const override;
    void SetReceiveCallback(ReceiveCallback callback) override;
    void SetPromiscReceiveCallback(PromiscReceiveCallback callback) override;
    bool SupportsSendFrom() const override;

    /// A frame's last bit has arrived at its inPort, and the ingress latency has passed.
    void Arrive(mrc::Frame& frame) final;
    mrc::PrefetchStep PrefetchArrival(const mrc::Frame& frame) const override;
    /// Start to prefetch what the next Pull will read, beyond FRONT_BYTES.
    virtual mrc::PrefetchStep PrefetchPull() const;

    /// Null, unless another MPI process simulates this device. Here it then keeps only a plan of
    /// each port, and a port is allocated if something, such as a fault, asks for it.
    mrc::FrameGateway* GetGateway() const
    {
        return m_gateway;
    }

    /// Leave this device to another process. Call it before the device or a neighbour is linked.
    void SetGateway(mrc::FrameGateway* gateway)
    {
        m_gateway = gateway;
    }

    /// Null, unless the run's packets are observed.
    mrc::PacketObserver* GetObserver() const
    {
        return m_observer;
    }

    /// Give every device of a run the same observer, before the first packet.
    void SetObserver(mrc::PacketObserver* observer)
    {
        m_observer = observer;
    }

    /// Throw unless these devices can be joined by such a link, stock or native.
    static void CheckLink(const Ptr<FabricDevice>& a,
                          const Ptr<FabricDevice>& b,
                          DataRate rate,
                          const Time& delay,
                          bool stock);
    /// Add a port, made with GetNPorts() as its index.
    void AddPort(const Ptr<mrc::Port>& port);
    /// Throw unless the device is on a node and can take one more port of this kind.
    virtual void CheckNewPort(bool stock) const;
    /// Give a port the queue rule for its present rate.
    void AssignRule(mrc::Port& port);
    /// Scale a port's queue thresholds, for paths that take this share of the base round trip.
    void SetRoundTripShare(mrc::Port& port, double share);

    /// Whether this is a NIC, and not a switch.
    virtual bool IsHost() const = 0;
    /// The time from a frame's last bit arriving to this device acting on it.
    mrc::Picos GetIngressLatency() const;
    /// The time from this device deciding to send a frame to its first bit leaving.
    mrc::Picos GetEgressLatency() const;

    mrc::Port& GetPort(uint32_t index) const
    {
        NS_ASSERT(index < m_ports.size());
        return m_ports[index] ? *m_ports[index] : MakePlannedPort(index);
    }

    /// A port's rate. Unlike GetPort, it never allocates a remote port.
    mrc::Rate GetRateOf(uint32_t port) const
    {
        return m_ports[port] ? m_ports[port]->GetRate() : m_plans[port].rate;
    }

    /// The node's id, which is the context of this device's events.
    uint32_t GetContext() const
    {
        return m_context;
    }

    const mrc::QueueRule& GetRule(uint8_t index) const
    {
        return m_rules.GetRule(index);
    }

    mrc::Random& GetRandom()
    {
        return m_random;
    }

    FabricCounters& Counters()
    {
        return m_counters;
    }

    const mrc::DataClasses& GetClasses() const
    {
        return m_classes;
    }

    /// Whether Pull may have a frame to give.
    bool HasFrames() const
    {
        return m_hasFrames;
    }

    /// Make a data frame of a class for a port that is free, or return null.
    virtual Ptr<mrc::Frame> Pull(uint32_t port, uint8_t dataClass, mrc::Picos now);
    /// Reserve room in the shared buffer for a frame about to join a port's queue, which holds so
    /// many bytes. @return Whether it fits.
    virtual bool ReserveBuffer(const mrc::Frame& frame, const mrc::Port& port, uint32_t queued);
    /// Release the room that ReserveBuffer took, as the frame leaves its queue.
    virtual void ReleaseBuffer(const mrc::Frame& frame);
    /// A port's link has gone down or come up.
    virtual void OnLinkChange(uint32_t port);

    /// Count a frame as dropped at a port, and fire the Drop trace.
    void Drop(const mrc::Frame& frame, uint32_t port, mrc::DropReason reason);
    /// Return to the previous hop the link credit that a frame holds, if any. A port calls this
    /// when it forwards the frame, and Arrive when the frame is consumed or dropped.
    void ReturnCredit(mrc::Frame& frame);
    /// Send a PFC frame, which asks the far end of a port to stop or to restart a class's data.
    void SendPfc(uint32_t port, uint8_t dataClass, bool pause);

    /// Count a trim at a port, and fire the Trim trace.
    void CountTrim(mrc::Port& port, uint32_t bytes);
    /// Count an ECN mark at a port, and fire the Mark trace.
    void CountMark(mrc::Port& port, uint32_t bytes);

    /// Fire the QueueLength trace.
    void TraceQueueLength(const mrc::Port& port)
    {
        if (!m_queueTrace.IsEmpty())
        {
            FireQueueTrace(port);
        }
    }

    /// From now on, apply each port's faults and link layer to arriving frames. Until a port has
    /// either, an arrival need not touch its ingress port, which saves a cache miss.
    void EnableArrivalChecks()
    {
        m_checksArrivals = true;
    }

    /// @endcond

  protected:
    /// @cond INTERNAL
    void DoDispose() override;

    /// Forward or consume a frame that has arrived intact.
    virtual void Receive(mrc::Frame& frame, mrc::Picos now) = 0;
    /// Derive from the attributes the queue thresholds of a port with this rate and peer.
    virtual mrc::QueueRule MakeRule(mrc::Rate rate, bool facesHost) const = 0;
    /// Derive every port's rule again, after an attribute has changed.
    void RemakeRules();

    /// Prefetch a port's pointer in the table, which GetPort reads.
    void PrefetchPortPointer(uint32_t port) const
    {
        mrc::PrefetchBytes(&m_ports[port]);
    }

    /// Prefetch that pointer, and in later steps what the port reads to send a frame.
    mrc::PrefetchStep PrefetchPort(uint32_t port) const
    {
        PrefetchPortPointer(port);
        return mrc::Then<&PrefetchPortAt>(&m_ports[port]);
    }

    /// Tell the ports whether it is worth calling Pull.
    void SetHasFrames(bool hasFrames)
    {
        m_hasFrames = hasFrames;
    }

    /// Pass a packet up to the node's protocol handlers.
    void PassUp(const Ptr<Packet>& packet, uint16_t protocol);

    /// The accessors of the Latency attribute, which each subclass declares.
    void SetLatency(Time latency);
    Time GetLatency() const;
    /// @endcond

  private:
    /// What it takes to make a native port.
    struct PortPlan
    {
        FabricDevice* peer;
        mrc::Rate rate;
        mrc::Picos delay;
        uint16_t peerPort;
    };

    /// The accessors of the Classes attribute.
    void SetClassesText(const std::string& text);
    std::string GetClassesText() const;

    void AssignRule(mrc::Port& port, float roundTripShare);
    mrc::QueueRuleTable::RuleMaker GetRuleMaker() const;
    Ptr<mrc::Port> MakePort(uint32_t index, const PortPlan& plan);
    mrc::Port& MakePlannedPort(uint32_t index) const;
    /// Arrive, for a device with a port that has faults or a link layer.
    [[gnu::noinline]] void ArriveWithChecks(mrc::Frame& frame, mrc::Picos now);
    /// Act on a frame that has arrived intact.
    void Accept(mrc::Frame& frame, mrc::Picos now);
    [[gnu::noinline]] void FireQueueTrace(const mrc::Port& port);
    void ReceiveLinkLocal(const mrc::Frame& frame, mrc::Picos now);

    static mrc::PrefetchStep PrefetchPortAt(const Ptr<mrc::Port>& pointer)
    {
        NS_ASSERT_MSG(pointer, "no frame arrives at a device of another process");
        mrc::PrefetchBytes(PeekPointer(pointer), sizeof(mrc::Port));
        return mrc::Then<&mrc::Port::PrefetchSend>(PeekPointer(pointer));
    }

    // What each frame touches comes first, within FRONT_BYTES, and is prefetched.
    bool m_checksArrivals{false};
    bool m_hasFrames{false};
    uint32_t m_context{0};
    mrc::PooledVector<Ptr<mrc::Port>> m_ports; ///< Null where a port is only planned
    TracedCallback<uint32_t, uint32_t> m_queueTrace;
    mrc::QueueRuleTable m_rules;
    FabricCounters m_counters;

    mrc::Random m_random;
    TracedCallback<uint32_t, uint32_t> m_trimTrace;
    TracedCallback<uint32_t, uint32_t> m_markTrace;
    TracedCallback<uint32_t, uint32_t, std::string> m_dropTrace;
    TracedCallback<> m_linkChange;
    Time m_latency;
    mrc::PacketObserver* m_observer{nullptr};
    mrc::FrameGateway* m_gateway{nullptr};
    std::vector<PortPlan> m_plans; ///< By port, if there is a gateway
    Ptr<Node> m_node;
    ReceiveCallback m_receive;
    PromiscReceiveCallback m_promiscuous;
    Address m_address;
    uint32_t m_ifIndex{0};
    uint16_t m_mtu{4096};
    mrc::DataClasses m_classes;
};

} // namespace ns3

#endif // MRC_FABRIC_DEVICE_H
