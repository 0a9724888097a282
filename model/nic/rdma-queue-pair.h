// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_QUEUE_PAIR_H
#define RDMA_QUEUE_PAIR_H

#include "ns3/callback.h"
#include "ns3/mrc-attributes.h"
#include "ns3/mrc-congestion-ops.h"
#include "ns3/mrc-pool.h"
#include "ns3/mrc-queue-pair-state.h"
#include "ns3/object.h"
#include "ns3/traced-callback.h"

#include <boost/intrusive/list_hook.hpp>
#include <deque>
#include <functional>
#include <memory>

namespace ns3
{

class RdmaNic;

namespace mrc
{

/// The bytes that a transport puts on the wire beside payload, from the first IP header on. Ideal
/// completion times are worked out from it.
struct WireCost
{
    uint32_t pmtu;       ///< The payload of a full packet
    uint32_t perPacket;  ///< The headers of every data packet
    uint32_t perMessage; ///< Further headers in a message's first packet
    uint32_t ack;        ///< The size of the reply that completes a message
    uint32_t feedback;   ///< The size of the reply from which a round trip is measured
    bool sprays;         ///< Whether one connection's packets take many paths
    Picos latency{0};    ///< What its own processing adds to a round trip
    bool pads{true};     ///< Whether a payload is padded to a multiple of 4 bytes
};

/// The most payload that a queue pair can have unacknowledged, however idle the fabric.
struct WindowLimit
{
    double bytes;
    std::string name; ///< What it is, and the setting that governs it
};

/// What decides the path of a queue pair that does not spray.
struct FixedPath
{
    uint32_t port;
    uint32_t entropy;
};

} // namespace mrc

/**
 * @ingroup mrc
 * One end of a reliable RDMA connection. Each transport is a subclass.
 *
 * Bind() it to a NIC, Connect() it to its peer, and then Post() Writes. RdmaHelper does the first
 * two. Either end may post. The queue pair cuts each Write into packets, delivers them reliably,
 * and reports a completion once the peer has acknowledged them all. Writes complete in the order
 * posted, unless a subclass is set to unordered delivery.
 *
 * If a Write fails, the queue pair fails: that Write completes with the reason, and every other
 * with RdmaStatus::FLUSHED. A callback may post further Writes, or close the queue pair.
 *
 * A call that is not valid, such as posting before connecting, throws MrcInputError.
 */
class RdmaQueuePair : public Object, protected mrc::QueuePairActions, public mrc::PrefetchTarget
{
  public:
    /// The stages of a queue pair's life.
    enum class State : uint8_t
    {
        UNCONNECTED, ///< New, or bound but not yet connected
        READY,       ///< Connected: it sends and receives
        FAILED,      ///< A fatal error has ended all its Writes
        CLOSED,      ///< Close() has been called
    };

    /// Called with each completion.
    using CompletionCallback = Callback<void, const RdmaCompletion&>;

    /**
     * Signature of the Completion trace.
     * @param completion The Write that has ended, and how.
     */
    using CompletionTracedCallback = void (*)(const RdmaCompletion& completion);

    /**
     * Signature of the Retransmit trace.
     * @param psn The packet's 24-bit sequence number.
     */
    using RetransmitTracedCallback = void (*)(uint32_t psn);

    /**
     * Signature of the Error trace.
     * @param status Why the queue pair failed.
     */
    using ErrorTracedCallback = void (*)(RdmaStatus status);

    /// @return The object's TypeId.
    static TypeId GetTypeId();

    /**
     * Attach this queue pair to a NIC, which gives it a number and keeps it alive until it is
     * closed. Set the attributes first.
     * @param nic A NIC that has all its ports.
     */
    void Bind(Ptr<RdmaNic> nic);

    /**
     * Connect this end and another. It takes no simulated time, and no packet is sent. One call
     * connects both ends, which then use the smaller of their Pmtu attributes.
     * @param peer A bound, unconnected queue pair of the same type on another host.
     */
    void Connect(Ptr<RdmaQueuePair> peer);

    /**
     * Post a Write that carries no real data.
     * @param bytes Its length in bytes.
     */
    void PostWrite(uint64_t bytes);

    /**
     * Post a Write that carries no real data, and of which the peer's receive callback is told.
     * @param bytes Its length in bytes.
     * @param immediate The value that the peer's completion carries.
     */
    void PostWriteWithImmediate(uint64_t bytes, uint32_t immediate);

    /**
     * Post a Write. Any number may be outstanding. On a failed or closed queue pair it completes as
     * RdmaStatus::FLUSHED.
     * @param write The request, which is copied. The data that it points to is not.
     */
    void Post(const RdmaWrite& write);

    /**
     * Get ready for Writes with Immediate from the peer, each of which uses up one receive. Needed
     * only if the AutoReceive attribute is off: a Write with Immediate that finds no receive then
     * fails the connection.
     * @param count The number of receives to add.
     */
    void PostReceive(uint32_t count = 1);

    /// End this end's Writes as RdmaStatus::FLUSHED, and leave the NIC. The peer is not told, and
    /// its packets are ignored from now on.
    void Close();

    /**
     * Set the function to call when each Write that was posted at this end succeeds or fails.
     * @param callback The function, which replaces any earlier one.
     */
    void SetCompletionCallback(CompletionCallback callback);

    /**
     * Set the function to call when each Write with Immediate from the peer has wholly arrived. The
     * calls come in the order that the Writes were posted, unless delivery is unordered.
     * @param callback The function, which replaces any earlier one.
     */
    void SetReceiveCallback(CompletionCallback callback);

    /// @return The stage that this end is in.
    State GetState() const
    {
        return m_state;
    }

    /// @return The queue pair number (QPN), which is unique on its NIC; 0 until it is bound.
    uint32_t GetNumber() const
    {
        return m_qp.number;
    }

    /// @return The NIC that this end is bound to; null before Bind() and after Close().
    Ptr<RdmaNic> GetNic() const;

    /// @return The other end; null before Connect(), and once either end is closed.
    Ptr<RdmaQueuePair> GetPeer() const;

    /// @return The host number of the other end.
    uint32_t GetPeerHost() const
    {
        return m_qp.peer.host;
    }

    /// @return What this end has done so far.
    const RdmaStatistics& GetStatistics() const
    {
        return m_qp.statistics;
    }

    /// @cond INTERNAL
    /// An unbound copy, with the same attributes.
    virtual Ptr<RdmaQueuePair> Fork() = 0;
    virtual mrc::WireCost GetWireCost(bool sourceRouted) const = 0;
    /// Bind under a number that was agreed beforehand; 0 lets the NIC choose.
    void BindAs(Ptr<RdmaNic> nic, uint32_t qpn);
    /// What this end tells its peer on connecting. Where the two ends are in different processes,
    /// Advertise and Accept stand in for Connect.
    virtual mrc::ConnectionInfo Advertise(const RdmaNic& nic, uint32_t qpn) const;
    /// Finish connecting, given what the peer has advertised.
    void Accept(const mrc::ConnectionInfo& peer);

    /// Say which of a run's jobs this end serves, counted from 0, before it carries anything.
    virtual void SetJob(uint32_t job);

    /// Have the NIC's PacketObserver follow this end's data packets, under a number above 0.
    void SetWatchId(uint32_t id)
    {
        m_qp.watchId = id;
    }

    uint32_t GetWatchId() const
    {
        return m_qp.watchId;
    }

    /// The accessors of the DataClass attribute.
    void SetDataClass(uint8_t dataClass);
    uint8_t GetDataClass() const;

    /// Say that this end carries stripes (equal parts) of the same messages as another, which may
    /// be itself. Call it before the first Write.
    virtual void JoinStripes(RdmaQueuePair& first);

    /// The smallest fixed limit on unacknowledged payload that a connection like this one has, from
    /// a NIC to a host. A run warns if it is too small to fill the link.
    virtual std::optional<mrc::WindowLimit> GetWindowLimit(const RdmaNic& nic, uint32_t peer) const;

    /// The path of a connected end that does not spray. By default it is one drawn at random.
    virtual mrc::FixedPath GetFixedPath();

    /// For an error message: the attributes that say when this end gives up on a silent peer.
    virtual std::string DescribeRetries() const;

    /// The prototype of the MrcCongestionOps that it runs; null if it runs none.
    virtual const MrcCongestionOps* GetCongestionOps() const
    {
        return nullptr;
    }

    /// Throw if that algorithm needs what this transport cannot give.
    void CheckCongestionOps() const;

    /// Whether it is limited by a congestion window that is never below one packet.
    virtual bool HasCongestionWindow() const
    {
        return false;
    }

    /// How senders with different round trips share a link unequally; empty if that is not known.
    virtual std::string DescribeRoundTripBias() const
    {
        return "";
    }

    /// Schedule a function once every packet posted so far has been sent for the first time.
    void WhenSent(std::function<void()> action);

    /// Whether some Write has been posted and has not completed.
    bool HasWork() const
    {
        return m_qp.HasWork();
    }

    /// Act on a frame from the peer.
    virtual void Receive(mrc::Frame& frame, mrc::Picos now) = 0;
    /// The NIC has dropped a data packet from the peer, as it had no buffer free.
    virtual void OnNoBuffer(const mrc::Frame& frame, mrc::Picos now);

    /// Start to prefetch the state that some work will read. This first step reads none of it.
    mrc::PrefetchStep Prefetch(mrc::PacketWork work) const
    {
        mrc::PrefetchMembers(static_cast<const Object&>(*this), m_readyHook);
        return mrc::ThenFor<&RdmaQueuePair::PrefetchTransport>(work, this);
    }

    /// The ports that this NIC or the peer's can use, or the denylist, have changed.
    virtual void OnPathsChanged();
    /// @endcond

  protected:
    /// @cond INTERNAL
    void DoDispose() override;

    /// Whether Pull has a packet to give now. If not, the transport calls Activate when it has.
    virtual bool CanSend(mrc::Picos now) = 0;
    /// Make the next packet, for a port that is free. Called only when CanSend is true.
    virtual Ptr<mrc::Frame> Pull(uint32_t port, mrc::Picos now) = 0;
    /// The peer is now known. The queue pair becomes ready when this returns.
    virtual void OnConnected() = 0;
    /// A Write has been added to the send queue.
    virtual void OnPosted(mrc::Picos now) = 0;
    /// The queue pair has failed or is closing: stop all timers.
    virtual void OnHalted() = 0;
    /// The second step of Prefetch, which is for the subclass's own members.
    virtual mrc::PrefetchStep PrefetchTransport(mrc::PacketWork work) const;

    bool IsReady() const final
    {
        return m_state == State::READY;
    }

    bool IsActive() const final
    {
        return m_readyHook.is_linked();
    }

    bool IsEndOfTurn() const final
    {
        return m_turn + 1 >= __builtin_popcount(m_qp.usablePorts);
    }

    void Activate(mrc::Picos now) final;
    void PollPorts(mrc::Picos now) final;
    void CompleteThrough(mrc::Seq seq) final;
    void CompleteMessages(uint32_t msn) final;
    void CompleteEarly(mrc::Seq number) final;
    void Fail(RdmaStatus status, mrc::Seq culprit) final;
    bool TakeReceive() final;
    void NotifyReceived(uint64_t bytes, uint32_t immediate) final;
    void NoteRetransmit(uint32_t psn) final;

    mrc::QueuePairState m_qp;
    /// @endcond

  private:
    friend class RdmaNic; // Its scheduler keeps this end's turn and its place in the ready list

    using SentActions = std::deque<std::pair<uint64_t, std::function<void()>>>;

    /// Throw unless a NIC has a class.
    static void CheckClass(const RdmaNic& nic, uint8_t dataClass);
    /// If this end is watched, say whether it is in the NIC's ready list.
    void ReportReadiness() const;
    /// Schedule the actions of WhenSent whose packets have left.
    void ScheduleSentActions();
    /// Enter a final state, and end every Write. Fail says what the status and culprit mean.
    void Halt(State state, RdmaStatus status, mrc::Seq culprit);
    void PopMessage(RdmaStatus status);
    void Complete(const RdmaCompletion& completion);

    State m_state{State::UNCONNECTED};
    uint8_t m_turn{0};     ///< Packets sent so far in this turn at the NIC
    uint8_t m_nextPort{0}; ///< The port to try first when there is something to send again
    bool m_autoReceive{true};
    boost::intrusive::list_member_hook<> m_readyHook;

    /// The functions given to WhenSent, each with the count of first transmissions that it waits
    /// for. Null until there is one.
    std::shared_ptr<SentActions> m_sentActions;

    uint64_t m_receives{0}; ///< Posted and not yet used
    RdmaQueuePair* m_peer{nullptr};
    CompletionCallback m_onCompletion;
    CompletionCallback m_onReceive;
    TracedCallback<const RdmaCompletion&> m_completionTrace;
    TracedCallback<uint32_t> m_retransmitTrace;
    TracedCallback<RdmaStatus> m_errorTrace;
};

} // namespace ns3

#endif // RDMA_QUEUE_PAIR_H
