// SPDX-License-Identifier: GPL-2.0-only

#include "mrc-scoreboard.h"

#include "ns3/mrc-nscc.h"
#include "ns3/rdma-nic.h"

#include <algorithm>

namespace ns3::mrc
{

namespace
{

/// Records are kept this far behind the cumulative ACK, so that a SACK which a later one has
/// overtaken still gives a round trip.
constexpr Seq KEPT_BEHIND = 8;

} // namespace

Scoreboard::Scoreboard(const QueuePairHandle& owner,
                       Seq first,
                       Picos baseRtt,
                       bool congestionSpendsRetries)
    : m_timer(owner.state.nic->GetContext(), [this] { OnTimer(); }),
      m_arrived(first),
      m_reportedMissing(first),
      m_timeout(BaseTimeout(owner.multipath.timeout, baseRtt)),
      m_cumulative(first - 1),
      m_qp(owner.state),
      m_multipath(owner.multipath),
      m_actions(owner.actions),
      m_sent(first),
      m_baseRtt(baseRtt),
      m_frameTime(Rate(m_qp.nic->GetPortRate()).TimeFor(m_qp.sendQueue.GetPmtu())),
      m_congestionSpendsRetries(congestionSpendsRetries)
{
}

Scoreboard::~Scoreboard()
{
    LeaveContext();
}

void
Scoreboard::Start(const MrcEvSet& evs,
                  const Ptr<MrcCongestionOps>& congestion,
                  std::shared_ptr<SharedCongestionContext> shared,
                  uint32_t fullUdpBytes,
                  Seq psnWindow)
{
    m_evSet = &evs;
    m_psnWindow = psnWindow;
    m_shared = std::move(shared);
    JoinContext(congestion, fullUdpBytes + size::IPV6);
    // Make room for the packets that are likely to be in flight at once.
    const auto share =
        static_cast<Seq>(GetWindow() / fullUdpBytes / (m_qp.nic->GetContenders() + 1));
    m_sent.Reserve(std::min({share, psnWindow, m_qp.sendQueue.End() - m_sent.End()}));
}

void
Scoreboard::Stop()
{
    m_timer.Stop();
    LeaveContext();
}

void
Scoreboard::PrefetchPackets(PacketWork work) const
{
    m_qp.sendQueue.Prefetch();
    m_sent.Prefetch(m_sent.End());
    PrefetchBytes(PeekPointer(m_context->algorithm));
    if (work == PacketWork::TAKE_REPLY)
    {
        constexpr Seq RECORDS_PER_LINE = CACHE_LINE / sizeof(Sent);
        PrefetchBytes(PeekPointer(m_context->algorithm),
                      sizeof(Nscc)); // The default algorithm's size
        for (Seq line = 0; line < 4; ++line)
        {
            m_sent.Prefetch(m_cumulative + 1 + line * RECORDS_PER_LINE);
        }
        m_arrived.Prefetch(m_cumulative);
        m_reportedMissing.Prefetch(m_cumulative);
    }
}

void
Scoreboard::StartTimer(Picos now)
{
    if (!m_timer.IsRunning())
    {
        m_silentSince = m_progressAt = now;
        m_reminders = m_tailProbes = 0;
        m_timer.Set(std::min(GetSilenceDeadline(), now + m_timeout));
    }
    if (!m_context->state.timer.IsZero())
    {
        SetAlarm(GetTimerDeadline(m_context->state));
    }
}

void
Scoreboard::ResendPacketsOn(uint32_t planes)
{
    for (Seq seq = m_cumulative + 1; planes != 0 && seq < m_sent.End(); ++seq)
    {
        if (m_sent[seq].stage == Stage::IN_FLIGHT && (planes >> m_sent[seq].plane & 1) != 0)
        {
            QueueForResend(seq, false);
        }
    }
}

void
Scoreboard::FillDataPacket(Seq seq, Frame& frame) const
{
    m_qp.sendQueue.Describe(seq, frame);
    frame.retransmission = seq < m_sent.End();
    if (m_multipath.trimming)
    {
        frame.trafficClass =
            frame.retransmission ? TrafficClass::TRIMMABLE_RETX : TrafficClass::TRIMMABLE;
    }
    else
    {
        frame.trafficClass = TrafficClass::NO_TRIM;
    }
    frame.ecn = Ecn::ECT0;
    m_context->needs.AddTrailer(frame);
}

void
Scoreboard::NoteSent(Seq seq, Frame& frame, MrcEv ev, Picos now)
{
    NS_ASSERT(frame.retransmission ? m_sent.Holds(seq) : seq == m_sent.End());
    Sent& sent = frame.retransmission ? m_sent[seq] : m_sent.PushBack({});
    sent.time = now;
    sent.plane = ev.plane;
    sent.evIndex = ev.index;
    sent.payload = frame.payloadBytes;
    sent.overhead = frame.udpBytes + size::IPV6 - frame.payloadBytes;
    sent.transmissions = std::min(3, sent.transmissions + 1);
    const bool onlyForReply = sent.stage == Stage::ARRIVED;
    if (!onlyForReply)
    {
        if (frame.retransmission)
        {
            TakeOffResendQueue(seq);
        }
        sent.stage = Stage::IN_FLIGHT;
        CountInFlight(1, sent.Size());
        m_oldestInFlight = std::min(m_oldestInFlight, now);
        m_silentSince = now;
        if (m_inFlight == 1 || frame.retransmission)
        {
            m_timer.SetBy(std::min(GetSilenceDeadline(), now + GetTimeout(sent.retries)));
        }
    }
    m_unrequestedBytes += sent.Size();
    ReportSend(frame, sent.Size(), now);
    frame.ackRequest = onlyForReply || WantsAck(seq, frame);
    if (frame.ackRequest)
    {
        m_unrequestedBytes = 0;
    }
    NS_ASSERT(CountsAddUp());
    if (frame.retransmission)
    {
        m_actions.NoteRetransmit(frame.psn);
    }
    else
    {
        ++m_qp.statistics.dataPackets;
    }
}

bool
Scoreboard::IsReplyTo(const Sent& sent, const Frame& reply, uint32_t entropy) const
{
    return reply.retransmission == (sent.transmissions > 1) &&
           entropy == m_multipath.paths->EntropyOf(sent.plane, GetEvs().GetPath(sent.Ev()));
}

Picos
Scoreboard::RoundTripOf(const Frame& reply, const Sent* sent, Picos now) const
{
    // MRC 1.0 section 8.4: without a timestamp, a sample is valid only if it is clear which
    // transmission is answered. A reply tells only whether that was the first.
    const bool isUnambiguous = sent && sent->transmissions == (reply.retransmission ? 2 : 1);
    return isUnambiguous ? now - sent->time : 0;
}

void
Scoreboard::SampleRoundTrip(const Frame& reply, const Sent* sent, MrcFeedback& feedback)
{
    const Picos now = Clock::FromTime(feedback.now);
    const Picos rtt = RoundTripOf(reply, sent, now);
    if (rtt > 0)
    {
        feedback.rtt = Clock::ToTime(rtt);
        feedback.fullSize = sent && sent->Size() >= m_context->state.mtu;
        NoteRoundTrip(rtt, now);
        m_multipath.rttTrace(feedback.rtt);
    }
    else if (sent)
    {
        // Whichever transmission is answered, the round trip was at least this long.
        NoteRoundTrip(now - sent->time, now);
    }
}

void
Scoreboard::TakeOffResendQueue(Seq seq)
{
    NS_ASSERT(m_toResend > 0 && seq >= m_resendFrom && m_sent[seq].stage == Stage::TO_RESEND);
    m_toResendPayload -= m_sent[seq].payload;
    if (--m_toResend > 0 && seq == m_resendFrom)
    {
        do
        {
            ++m_resendFrom;
            NS_ASSERT(m_sent.Holds(m_resendFrom));
        } while (m_sent[m_resendFrom].stage != Stage::TO_RESEND);
    }
}

void
Scoreboard::MarkArrived(Seq seq)
{
    NS_ASSERT(m_sent.Holds(seq));
    Sent& sent = m_sent[seq];
    if (sent.stage == Stage::ARRIVED)
    {
        return;
    }
    if (sent.stage == Stage::IN_FLIGHT)
    {
        CountInFlight(-1, 0); // Its bytes leave the window by the SACK's count of received bytes
    }
    else
    {
        // Its bytes left the window when it was queued for resending. Put them back, since the
        // SACK's count of received bytes will take them off again.
        CountInFlight(0, sent.Size());
        TakeOffResendQueue(seq);
    }
    sent.stage = Stage::ARRIVED;
    if (sent.transmissions == 1)
    {
        m_newestArrived = std::max(m_newestArrived, sent.time);
    }
    m_newestWrite = std::max(m_newestWrite, sent.time);
    ++m_arrivedAhead;
    m_qp.statistics.ackedBytes += sent.payload;
}

void
Scoreboard::AdvanceTo(Seq cumulative)
{
    for (; m_cumulative < cumulative; --m_arrivedAhead)
    {
        MarkArrived(++m_cumulative);
    }
    m_arrived.ForgetBefore(m_cumulative);
    m_reportedMissing.ForgetBefore(m_cumulative);
    NS_ASSERT(CountsAddUp());
}

void
Scoreboard::OnSack(const Frame& frame, Picos now, MrcFeedback feedback)
{
    const SackFields& sack = frame.sack;
    const Seq cumulative = FromPsn(frame.psn, m_cumulative);
    const uint32_t outstanding = m_inFlight + m_toResend;
    AdvanceTo(cumulative);

    // Of the bitmap, only the packets that were sent and are beyond the cumulative ACK matter.
    const Seq base = cumulative + sack.bitmapOffset;
    const uint64_t relevant = LowBits(m_sent.End() - base) & ~LowBits(m_cumulative + 1 - base);
    for (uint64_t fresh = sack.bitmap & relevant & ~m_arrived.Get(base); fresh != 0;
         fresh &= fresh - 1)
    {
        MarkArrived(base + __builtin_ctzll(fresh));
    }
    m_arrived.Set(base, sack.bitmap & relevant);
    m_reportedMissing.Set(base, ~sack.bitmap & relevant);

    feedback.now = Clock::ToTime(now);
    const uint32_t units = (sack.receivedUnits - m_receivedUnits) & PSN_MASK;
    const bool isOvertaken = units > PSN_MASK / 2; // Its count is behind that of an earlier SACK
    if (!isOvertaken)
    {
        m_receivedUnits = sack.receivedUnits;
        feedback.bytes = 256 * units;
    }
    feedback.ecn = sack.mark == PathMark::SKIP_ONCE;
    feedback.penalty = sack.penalty;
    feedback.restore = sack.restore;
    m_qp.statistics.congestionSignals += feedback.ecn;

    const Seq trigger = cumulative + sack.triggerOffset;
    if (sack.probeReply)
    {
        if (const auto probe = OnProbeReply(frame, now))
        {
            m_newestArrived = std::max(m_newestArrived, probe->time);
            NoteAnswer(probe->ev, now);
            NoteRoundTrip(now - probe->time, now);
        }
    }
    else if (m_sent.Holds(trigger))
    {
        MarkArrived(trigger);
        const Sent sent = m_sent[trigger];
        const bool isLatest = IsReplyTo(sent, frame, sack.entropy);
        if (isLatest)
        {
            // With more, an older retransmission may be the one answered.
            if (sent.transmissions < 3)
            {
                m_newestArrived = std::max(m_newestArrived, sent.time);
            }
            NoteAnswer(sent.Ev(), now);
            OnArrival(sent.Ev(), sack.mark);
        }
        SampleRoundTrip(frame, &sent, feedback);
        if (isLatest && !feedback.rtt.IsZero())
        {
            OnRoundTrip(sent.Ev(), feedback.rtt);
        }
    }
    else
    {
        SampleRoundTrip(frame, nullptr, feedback);
    }
    while (m_sent.Begin() < cumulative - KEPT_BEHIND)
    {
        m_sent.PopFront();
    }

    CountInFlight(0, -int64_t{feedback.bytes});
    ReadTrailer(frame, feedback);
    m_context->pacer.OnAck(feedback);
    if (feedback.ecn && !sack.probeReply)
    {
        m_context->algorithm->OnMark(m_context->state);
    }
    m_context->algorithm->OnAck(m_context->state, feedback);
    if (m_inFlight + m_toResend < outstanding)
    {
        NoteProgress(now);
    }
    const bool allHolesKnown = cumulative == m_cumulative && sack.outOfOrder <= m_arrivedAhead;
    DetectLosses(allHolesKnown);
    ReadWindow();
}

void
Scoreboard::NoteProgress(Picos now)
{
    m_silentSince = m_progressAt = now;
    if (m_shared)
    {
        m_shared->isPeerSilent = false;
    }
    const bool hadBackedOff = m_reminders > 0 || m_tailProbes > 0;
    m_reminders = m_tailProbes = 0;
    if (hadBackedOff || m_inFlight == 0)
    {
        m_timer.SetBy(GetSilenceDeadline());
    }
}

std::optional<MrcFeedback>
Scoreboard::ProcessNack(const Frame& frame, Picos now)
{
    const Seq seq = FromPsn(frame.psn, m_cumulative);
    const NackReason reason = frame.nack.reason;
    const bool trimmed = reason == NackReason::TRIMMED || reason == NackReason::TRIMMED_LAST_HOP;
    if (!m_sent.Holds(seq))
    {
        return std::nullopt;
    }
    if (m_sent[seq].stage != Stage::IN_FLIGHT || !IsReplyTo(m_sent[seq], frame, frame.nack.entropy))
    {
        if (trimmed && m_sent[seq].retries > 0)
        {
            m_congestedAt = now; // The header was queued for so long that it was declared lost
        }
        return std::nullopt; // It is about a transmission that has been dealt with
    }
    const Sent sent = m_sent[seq];
    MrcFeedback feedback;
    feedback.now = Clock::ToTime(now);
    feedback.bytes = sent.Size();
    feedback.trimmed = trimmed;
    const bool isCongestion = trimmed || reason == NackReason::NO_PACKET_BUFFER;
    if (!QueueForResend(seq, !isCongestion || m_congestionSpendsRetries))
    {
        return std::nullopt;
    }
    m_sent[seq].nacked = true;
    NoteProgress(now);
    SampleRoundTrip(frame, &sent, feedback);
    feedback.fullSize = feedback.fullSize && !feedback.trimmed;
    if (reason == NackReason::TRIMMED)
    {
        OnTrim(sent.Ev());
    }
    return feedback;
}

void
Scoreboard::ReportNack(const MrcFeedback& feedback)
{
    m_context->algorithm->OnNack(m_context->state, feedback);
    ReadWindow();
}

} // namespace ns3::mrc
