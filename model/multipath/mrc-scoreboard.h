// SPDX-License-Identifier: GPL-2.0-only

#ifndef MRC_SCOREBOARD_H
#define MRC_SCOREBOARD_H

#include "ns3/mrc-congestion-context.h"
#include "ns3/mrc-multipath-state.h"
#include "ns3/mrc-pool.h"
#include "ns3/mrc-timer.h"

namespace ns3::mrc
{

/// A probe that has been sent: a packet without data, which only asks for a SACK.
struct SentProbe
{
    MrcEv ev;
    Picos time;
};

/**
 * A multipath sender's record of each packet, with the windows that limit it and the rules by which
 * it finds losses.
 *
 * A transport derives its sender from this class, to make the packets and choose their paths.
 *
 * Each packet beyond the cumulative ACK is in flight, queued for resending, or known to have
 * arrived. It is queued for resending when a NACK names it or it is declared lost. There are two
 * ways to declare a loss:
 * - Fast loss: a packet that was sent more than the reorder window later has arrived. If the peer
 *   falls silent, a tail probe is sent to be that later packet.
 * - The retransmission timeout, which backs off until the retries run out.
 */
class Scoreboard : public PrefetchTarget
{
  public:
    virtual ~Scoreboard();

    uint32_t GetWindow() const
    {
        return m_context->window;
    }

    const MrcEvSet& GetEvs() const
    {
        return *m_evSet;
    }

    /// The wait before a packet's next timeout, after this many retries.
    Picos GetTimeout(uint32_t retries) const;

    /// A missing packet is lost once one that was sent this much later has arrived.
    Picos GetReorderWindow() const;

    /// The round trip with every queue empty.
    Picos GetBaseRtt() const
    {
        return m_baseRtt;
    }

    /// Whether replies have shown a queue long enough to overflow, since one timeout before a given
    /// time. If so, a loss at that time is no evidence against the packet's path.
    bool WasCongestedAround(Picos time) const
    {
        return m_congestedAt > time - m_timeout;
    }

    /// Whether the peer has answered anything, since one timeout before a given time.
    bool WasAnsweredAround(Picos time) const
    {
        return m_answeredAt > time - m_timeout;
    }

  protected:
    enum class Stage : uint8_t
    {
        IN_FLIGHT,
        TO_RESEND, ///< NACKed or lost, and waiting to be sent again
        ARRIVED,
    };

    /// The latest transmission of a packet.
    struct Sent
    {
        Picos time;
        uint16_t evIndex;
        uint16_t payload;
        uint8_t overhead; ///< The nominal size, less the payload
        uint8_t retries;  ///< How much of its retry budget it has used
        uint8_t plane;
        Stage stage : 2;
        uint8_t transmissions : 2; ///< 1, 2, or 3 for more
        bool hadFastLoss : 1;      ///< Fast loss has been used on it, and may not be again
        bool nacked : 1;           ///< The transmission before this one was NACKed, and not lost

        uint32_t Size() const
        {
            return payload + overhead;
        }

        MrcEv Ev() const
        {
            return {plane, evIndex};
        }
    };

    /// @param congestionSpendsRetries Whether trims, and losses in a full queue, count as retries.
    Scoreboard(const QueuePairHandle& owner,
               Seq first,
               Picos baseRtt,
               bool congestionSpendsRetries);

    /**
     * Set up the windows. Call it once the subclass can answer GetUsablePlanes.
     * @param shared The congestion window to share with other queue pairs, or null.
     * @param fullUdpBytes The UDP length of a full data packet.
     */
    void Start(const MrcEvSet& evs,
               const Ptr<MrcCongestionOps>& congestion,
               std::shared_ptr<SharedCongestionContext> shared,
               uint32_t fullUdpBytes,
               Seq psnWindow);
    /// Stop the timer, and give up this sender's part of a shared window.
    void Stop();

    /// The mask of the planes that data packets may take now.
    virtual uint32_t GetUsablePlanes() const = 0;

    /**
     * The round trip that a reply shows, or at most 0 if it shows none.
     * @param sent The record of the packet that it answers; null if that is no longer kept.
     */
    virtual Picos RoundTripOf(const Frame& reply, const Sent* sent, Picos now) const;
    /// A packet on this EV has arrived, and has triggered a SACK.
    virtual void OnArrival(MrcEv ev, PathMark mark) = 0;
    /// That packet's round trip has been measured.
    virtual void OnRoundTrip(MrcEv ev, Time roundTrip) = 0;
    /// A packet was trimmed before the last hop.
    virtual void OnTrim(MrcEv ev) = 0;
    /// A packet has been declared lost, and queued for resending.
    virtual void OnLost(Seq seq, const Sent& sent) = 0;

    /**
     * Packets have timed out.
     * @param retries The most retries that any of them has used.
     */
    virtual void OnTimeout(uint32_t retries, Picos now);

    /**
     * The peer is silent with packets in flight: ask it for a SACK.
     * @param unanswered The tail probes that have been sent since the last progress.
     */
    virtual void SendTailProbe(uint32_t unanswered, Picos now) = 0;
    /// A SACK answers a probe. @return That probe, if it is still known.
    virtual std::optional<SentProbe> OnProbeReply(const Frame& reply, Picos now) = 0;
    /// Send the next packet on this EV without waiting for a turn at the NIC, if it may be sent.
    virtual void SendOn(MrcEv ev, Picos now) = 0;
    /// Whether nothing is in flight, and nothing can be until a reply comes from the peer.
    virtual bool IsAwaitingPeer() = 0;
    /// Ask the peer again for that reply. Also called while there is no port to send on.
    virtual void RemindPeer(Picos now) = 0;
    virtual void OnTimer();

    /// The first packet that is queued for resending, or else the next new one, which may not have
    /// been posted yet.
    Seq NextToSend() const
    {
        return m_toResend > 0 ? m_resendFrom : m_sent.End();
    }

    /// Whether the PSN window, the congestion window and pacing allow a packet. If a shared
    /// congestion control does not, this sender joins the queue of those that wait for it.
    bool FitsWindows(Seq seq)
    {
        if (seq > m_cumulative + m_psnWindow)
        {
            return false;
        }
        if (const bool maySend = HasRoom(0) && IsPaceReady(); maySend || !m_shared)
        {
            return maySend;
        }
        if (m_shared->isPeerSilent)
        {
            return m_inFlight == 0;
        }
        WaitForWindow();
        return false;
    }

    /// Send what can be sent, after an event that may have opened a window. Senders that wait for a
    /// shared window go first.
    void Resume(Picos now);
    /// Whether a packet's loss points to its path, and not to a queue that overflowed.
    bool IsPathToBlame(const Sent& sent) const;
    /// The EV of the last packet that the peer answered, unless it has lost a packet since.
    std::optional<MrcEv> GetWorkingEv() const;

    /// Fill in the fields that a data packet has in every transport.
    void FillDataPacket(Seq seq, Frame& frame) const;

    /// Record a data packet whose lengths are set, and decide whether it asks for a SACK. A packet
    /// that is known to have arrived may be sent again to get a reply; it is not counted as in
    /// flight.
    void NoteSent(Seq seq, Frame& frame, MrcEv ev, Picos now);

    /**
     * Process a SACK, and pass it to the congestion control.
     * @param feedback The fields that only the transport can fill in.
     */
    void OnSack(const Frame& frame, Picos now, MrcFeedback feedback);
    /// Queue a NACKed packet for resending. @return The feedback, unless the NACK is out of date.
    std::optional<MrcFeedback> ProcessNack(const Frame& frame, Picos now);
    /// Pass that feedback to the congestion control.
    void ReportNack(const MrcFeedback& feedback);
    /// Move the cumulative ACK forward: this packet and all before it have arrived.
    void AdvanceTo(Seq cumulative);
    /// The peer has reported something new, so the waits for tail probes and reminders start
    /// afresh.
    void NoteProgress(Picos now);
    /// Take over the window and the timer that the congestion control has written, and trace any
    /// change of the window.
    void ReadWindow();
    /// Tell the NIC which ports to use, and the congestion control their rate.
    void UpdateUsablePorts();
    void StartTimer(Picos now);
    /// Queue a packet in flight for resending. @return False if it had no retry left, and so the
    /// queue pair has failed.
    bool QueueForResend(Seq seq, bool spendsRetry);
    /// Queue for resending all that is in flight on planes that have just gone down. That uses no
    /// retry, and is not reported as congestion.
    void ResendPacketsOn(uint32_t planes);
    /// Queue a packet for resending, and report its loss. @return False if the queue pair has
    /// halted.
    bool DeclareLost(Seq seq);
    /// Whether the retry budget allows another retry after this many.
    bool MayRetry(uint32_t retries) const;

    /// Prefetch the members of this class that some work reads.
    void PrefetchScoreboard(PacketWork work) const
    {
        if (work == PacketWork::SEND)
        {
            PrefetchMembers(m_cumulative, m_ownContext.needs);
        }
        else
        {
            PrefetchBytes(this, sizeof *this);
        }
    }

    /// Prefetch what those point to: the per-packet records and the congestion control.
    void PrefetchPackets(PacketWork work) const;

    Timer m_timer;
    BitWindow m_arrived;         ///< Packets that a SACK's bitmap has shown as arrived
    BitWindow m_reportedMissing; ///< Packets that a SACK's bitmap has shown as missing
    Seq m_resendFrom{0};         ///< The first packet that is queued for resending, if any is
    Picos m_newestArrived{0};    ///< When the latest packet known to have arrived was sent
    Picos m_peakDelay{0};        ///< The largest recent queueing delay
    Picos m_timeout;             ///< The retransmission timeout, before it backs off
    Picos m_progressAt{0};       ///< When the peer last reported something new
    uint32_t m_receivedUnits{0}; ///< The peer's count of received bytes, in units of 256
    uint32_t m_arrivedAhead{0};  ///< Packets beyond m_cumulative known to have arrived
    uint32_t m_toResendPayload{0};
    uint8_t m_reminders{0};  ///< Calls of RemindPeer since the last progress
    uint8_t m_tailProbes{0}; ///< Tail probes sent since then

    // Sending a new packet touches only the members from here to m_ownContext: four cache lines.
    Seq m_cumulative; ///< This packet and all before it have arrived
    QueuePairState& m_qp;
    const MultipathState& m_multipath;
    QueuePairActions& m_actions;
    Seq m_psnWindow{0};     ///< How far beyond m_cumulative the peer accepts packets
    uint32_t m_inFlight{0}; ///< Packets in flight
    uint32_t m_toResend{0}; ///< Packets queued for resending
    CongestionContext* m_context{&m_ownContext};
    PooledWindow<Sent> m_sent;
    Picos m_silentSince{0}; ///< The time of the last send or progress
    Picos m_baseRtt;
    Picos m_frameTime;         ///< The time that a full payload takes on one port
    Picos m_oldestInFlight{0}; ///< No packet that fast loss could find was sent before this

  private:
    /// Use the queue pair's shared congestion context, or else one of this sender's own.
    void JoinContext(const Ptr<MrcCongestionOps>& prototype, uint32_t mtu);
    void LeaveContext();

    /// Whether a full packet fits the congestion window, if this many more bytes are sent first.
    /// With no packet in flight one always fits, so that a lost SACK cannot shut the window for
    /// good.
    bool HasRoom(int64_t reserved) const
    {
        const CongestionContext& context = *m_context;
        return (context.packets == 0 && reserved == 0) ||
               context.state.inflight + reserved + context.state.mtu <= context.window;
    }

    /// Whether pacing allows a packet now. If not, this sender resumes when it does.
    bool IsPaceReady()
    {
        return !Pacer::IsUsedBy(m_context->state) || CheckPace();
    }

    /// IsPaceReady, for an algorithm that paces.
    bool CheckPace();
    /// Have OnAlarm called by this time.
    void SetAlarm(Picos time);
    /// Pacing allows the next packet, or the congestion control's timer is due.
    void OnAlarm();
    /// Tell the pacer and the congestion control of a data packet, of this nominal size.
    void ReportSend(const Frame& frame, uint32_t bytes, Picos now);

    /// Whether each packet beyond the cumulative ACK is counted in exactly one stage.
    bool CountsAddUp() const
    {
        return Seq{m_inFlight} + m_toResend + m_arrivedAhead == m_sent.End() - 1 - m_cumulative;
    }

    /// Add to the packets and bytes in flight, here and in the congestion context.
    void CountInFlight(int32_t packets, int64_t bytes);
    /// Join the queue of senders that wait for the shared window.
    void WaitForWindow();
    /// Set the shared context's isPeerSilent, and wake every sender that waits.
    void NotePeerSilent();
    /// Let the waiting senders go on, as far as the shared window has room.
    void WakeWaiting(Picos now);
    /// Resend repeatedly lost packets on the working EV, and ask the NIC for turns for the rest.
    void SendPending(Picos now);
    /// Whether a data packet should ask for a SACK.
    bool WantsAck(Seq seq, const Frame& frame) const;
    /// The peer has answered something that was sent on this EV.
    void NoteAnswer(MrcEv ev, Picos now);
    /// A round trip has taken at least this long.
    void NoteRoundTrip(Picos roundTrip, Picos now);
    /// Put the round trip that a reply shows in its feedback, if the sample is valid.
    void SampleRoundTrip(const Frame& reply, const Sent* sent, MrcFeedback& feedback);
    /// Whether a reply, which echoes this entropy, answers a packet's latest transmission.
    bool IsReplyTo(const Sent& sent, const Frame& reply, uint32_t entropy) const;
    void MarkArrived(Seq seq);
    void TakeOffResendQueue(Seq seq);

    /**
     * Apply the fast loss rule.
     * @param allHolesKnown Whether the latest SACK shows that every arrival has been reported, so
     *     that any other packet is missing.
     */
    void DetectLosses(bool allHolesKnown);

    /// The Timeout attribute as a time.
    static Picos BaseTimeout(int8_t exponent, Picos baseRtt);
    /// Declare the packets that have timed out lost. @return The earliest timeout of the rest.
    Picos ExpirePackets(Picos now);
    /// When the peer will have been silent for long enough to send a tail probe or a reminder.
    Picos GetSilenceDeadline() const;
    void OnSilence(Picos now);

    std::shared_ptr<SharedCongestionContext> m_shared; ///< m_context, if others use it too
    int64_t m_bytesInFlight{0};
    int64_t m_countedBytes{0}; ///< The part of m_bytesInFlight that the congestion context counts
    uint32_t m_unrequestedBytes{0}; ///< Sent since the last packet that asked for a SACK
    uint32_t m_tracedWindow{0};
    CongestionContext m_ownContext;

    const MrcEvSet* m_evSet{nullptr};
    std::unique_ptr<Timer> m_alarm; ///< Null until the congestion control paces or sets its timer
    Picos m_newestWrite{-NEVER};    ///< As m_newestArrived, but leaving probes out
    Picos m_congestedAt{-NEVER};    ///< When a reply last showed a queue long enough to overflow
    Picos m_answeredAt{-NEVER};     ///< When the peer last answered a packet or a probe
    std::optional<MrcEv> m_workingEv;
    bool m_waiting{false}; ///< Whether it is in the shared window's queue
    bool m_congestionSpendsRetries;
};

} // namespace ns3::mrc

#endif // MRC_SCOREBOARD_H
